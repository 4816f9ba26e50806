"""Pixels to table events. Knows which piles a game has, never what is legal."""
