"""Names out of the project: face regions, tables and training sets."""
