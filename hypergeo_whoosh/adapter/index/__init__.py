"""An index paired with its model: fields, segments and snapshots."""
