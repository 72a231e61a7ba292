"""My page: what only a signed-in reader sees."""
