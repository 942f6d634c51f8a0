"""The words and names that tell a reader what a group of documents is about."""
