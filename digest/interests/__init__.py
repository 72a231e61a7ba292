"""Understanding what a reader types: splitting it into interests, and reading each one. No Django."""
