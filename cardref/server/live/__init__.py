"""The routes and sockets of a live table."""
