"""The loss that every learner minimises. `reference.py` states it, and the rest is for speed."""
