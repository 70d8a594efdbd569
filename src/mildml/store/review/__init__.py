"""The queries of the review page."""
