"""Labs: readers who share papers with each other, and a chat that gets the lab's own picks."""
