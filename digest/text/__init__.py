"""Words, names and the query language. Every index and every match reads text through this room."""
