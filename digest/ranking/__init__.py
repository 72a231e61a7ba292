"""Text and labels in, ranked picks out. No Django."""
