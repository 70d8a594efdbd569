"""What one photo says on its own: layout, order, rows and positions."""
