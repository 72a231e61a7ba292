"""The whole service in one process, and what it shows in a terminal."""
