"""What is known of a word out of context."""
