"""The pages of labs."""
