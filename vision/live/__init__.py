"""Sources that do not wait for the tracker: cameras, streams, browsers, and files played at speed."""
