"""From caches to scored documents."""
