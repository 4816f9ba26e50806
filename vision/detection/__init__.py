"""Cards, backs and hands in one picture. Nothing here has a memory."""
