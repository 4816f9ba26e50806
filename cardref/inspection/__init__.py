"""What a glance at a table shows, whatever is being played on it."""
