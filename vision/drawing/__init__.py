"""Marked pictures."""
