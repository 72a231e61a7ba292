"""The public catalogue: one row a paper, whatever the source."""
