"""A reader's uploads: from a file or a pasted list to likes of their own."""
