"""What training learns, and what each segment of the index looks like in its terms."""
