"""Papers that a reader keeps for later. The ranker learns nothing from them."""
