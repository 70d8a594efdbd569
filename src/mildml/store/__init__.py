"""The project's SQLite database."""
