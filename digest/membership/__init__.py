"""Steps that change an account and write to its owner."""
