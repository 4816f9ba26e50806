"""The part of the Python API that looks at pictures. Vision code is imported only when it is called."""
