"""Finding out what is wrong, and telling someone."""
