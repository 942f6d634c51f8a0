"""The papers' own methods, as choices at the stages of the pipeline. See docs/papers.md."""
