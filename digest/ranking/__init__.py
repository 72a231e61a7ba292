"""The mathematics of ranking: texts and votes in, ordered papers out. No Django."""
