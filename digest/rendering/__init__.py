"""Jinja2 for pages and mail."""
