"""What the piles showed, and a game's description, to table events."""
