"""Where a caption says that people are."""
