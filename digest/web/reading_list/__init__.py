"""“Papers” on My page: what a reader has saved, liked or imported, and their collections."""
