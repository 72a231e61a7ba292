"""Inbox Papers: trending research papers in your inbox."""

from digest.compat import old_imports

# Raise it for each release, or pip takes a new wheel for the one that it has.
__version__ = "0.2.0"

old_imports.install()
