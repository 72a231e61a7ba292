"""Inbox Papers: trending research papers in your inbox."""

from digest.compat import old_imports

old_imports.install()
