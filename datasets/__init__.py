"""Synthetic scenes and games, for training and for tests."""
