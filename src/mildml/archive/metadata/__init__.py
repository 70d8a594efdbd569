"""What a photo and its companion files say."""
