"""Questions for the user, and what follows from the answers."""
