"""A file a source: HTTP in, plain paper records out. No Django."""
