"""The model of a collection's faces and names, and its fitted prior."""
