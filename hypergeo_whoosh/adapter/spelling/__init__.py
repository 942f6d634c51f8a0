"""From terms to words as people write them, and from what they typed to what they meant."""
