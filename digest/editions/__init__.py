"""One reader's digest: who is due, their labels, the picks and the mail."""
