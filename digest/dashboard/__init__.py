"""What the operator sees, inside Django's admin."""
