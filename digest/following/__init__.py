"""A reader's changes to their list, "Following", and what the pages say about its rows."""
