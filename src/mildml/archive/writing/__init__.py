"""Writing names into sidecars and photos."""
