"""The one answer to “does this paper match this row?”, with no Django."""
