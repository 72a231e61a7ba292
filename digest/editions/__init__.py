"""A reader's digest: who is due, composing it, the operator's pins and notes, and the mail."""
