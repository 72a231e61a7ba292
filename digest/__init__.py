"""Inbox Papers: trending research papers in your inbox."""
