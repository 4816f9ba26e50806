"""What lasts beyond one game: players, matches and standings."""
