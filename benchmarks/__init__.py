"""Measurements for docs/. Run each from the repository's root, as `python -m benchmarks.NAME --help`."""
