"""Spans of time that the referees of several games allow for."""

# A camera times a landing to within a few frames, so a card this near a limit is not accused.
CAMERA_SLACK_SECONDS = 0.15
# Gathering, shuffling and dealing take longer than this, so what comes sooner belongs to the old round.
DEALING_SECONDS = 8.0
