"""A table that is refereed as it is played."""
