"""What the operator has written and chosen in the dashboard."""
