"""A reader's account from start to end: signing up, signing in, a new address, imports and erasure."""
