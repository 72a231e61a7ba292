"""Keeps programs that were written against an earlier release working. Nothing in the product uses it.

`moves` is the table of old import paths, and `old_imports` answers them. The other modules hold released functions that
the product no longer needs, each as a thin call to its successor.
"""
