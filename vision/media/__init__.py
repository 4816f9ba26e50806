"""Files, cameras, streams and photos, as frames with timestamps."""
