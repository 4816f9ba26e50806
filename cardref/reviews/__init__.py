"""Recorded games: refereeing them, and what can be said of them afterwards."""
