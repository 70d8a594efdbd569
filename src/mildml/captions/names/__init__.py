"""Which words name people."""
