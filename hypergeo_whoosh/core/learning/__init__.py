"""From the counts of an index to a model."""
