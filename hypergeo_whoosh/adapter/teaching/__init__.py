"""What a pretrained encoder is given to read: an index's words, and texts for its documents."""
