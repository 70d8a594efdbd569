"""A small archive with a known answer, composed from the ORL portraits."""
