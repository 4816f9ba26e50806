"""When a video was filmed."""

from contextlib import suppress
from datetime import UTC, datetime

from vision.media.video import Video

# Apple's is when filming began, even after the file was edited or sent.
DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
# A camera whose clock was never set gives a year before this.
FIRST_LIKELY_YEAR = 2001


def filmed_at(video: Video) -> datetime:
    """By the camera's own tag, or else by when the file was last changed."""
    tags = video.parts[0].file.tags
    for name in DATE_TAGS:
        with suppress(KeyError, ValueError, OverflowError, OSError):
            when = datetime.fromisoformat(tags[name]).astimezone(UTC)
            if when.year >= FIRST_LIKELY_YEAR and when <= datetime.now(UTC):
                return when
    changed = video.path.stat().st_mtime
    is_likely = datetime(FIRST_LIKELY_YEAR, 1, 1).timestamp() < changed < datetime.now().timestamp()
    return datetime.fromtimestamp(changed, UTC) if is_likely else datetime.now(UTC)
