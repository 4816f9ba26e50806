"""Saved games, in SQLite in the data folder."""
