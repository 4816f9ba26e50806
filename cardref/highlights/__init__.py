"""Short films to share: a photo finish, and a reel of a game's best moments."""
