"""A row a message, and the only code that sends."""
