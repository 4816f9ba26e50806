"""The networks: their architectures, training and export."""
