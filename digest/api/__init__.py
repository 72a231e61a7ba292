"""The JSON API under /api/v1/. Like the pages, it only calls the other rooms."""
