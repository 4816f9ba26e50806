"""A saved game as files to share: video, report, spreadsheet, record and training data."""
