"""A camera referee for the card games Spit and Spite and Malice."""
