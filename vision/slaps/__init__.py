"""Who was first, and the photo finish."""
