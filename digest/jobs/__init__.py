"""The work that runs unattended: its stages, what watches over them, and the single process that can run it all."""
