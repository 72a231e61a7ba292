"""Watches: every paper that matches an interest, a search, an author or a draft, outside the digest's size."""
