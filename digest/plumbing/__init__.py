"""What any program needs: locks, quotas, fast inserts, private files, clean logs, memory and signals."""
