"""From files to stored photos, faces and mentions."""
