"""From hits to what Whoosh's `Results` offers."""
