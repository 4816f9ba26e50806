"""Table events to verdicts. Pure: no pixels, no clock and no files."""
