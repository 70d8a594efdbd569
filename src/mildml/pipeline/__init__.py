"""The steps from a folder of photos to named faces."""
