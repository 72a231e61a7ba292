"""Unattended work: the list of jobs, their workers, what watches over them, and `serve`."""
