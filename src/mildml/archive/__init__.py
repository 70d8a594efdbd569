"""Files to photos, captions and face regions, and back."""
