"""What a reader has told us: their votes, the authors they follow, and their preferences."""
