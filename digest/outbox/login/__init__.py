"""Logging in to the mail server and to the bounce mailbox, with a password or an OAuth token."""
