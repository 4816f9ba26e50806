"""A steady table plane, and what each pile and hand has shown over time."""
