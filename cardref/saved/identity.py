"""What tells one game from another. Saved games keep these digests, so their recipes must never change."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

# Reading all of a video would take minutes. Its length and these samples are as good.
SAMPLES, SAMPLE_BYTES = 16, 2**16
# What an event says happened, without how sure the camera was of it.
EVENT_FACTS = ("kind", "player", "card", "cards", "source", "target", "pile", "top", "word")


def fresh_identity() -> str:
    return secrets.token_hex(12)


def footage_of(video: Path) -> str | None:
    """The same for every copy of a file, whatever it is called. None if it cannot be read."""
    try:
        if not video.is_file() or not (size := video.stat().st_size):
            return None
        samples = hashlib.sha256()
        with video.open("rb") as file:
            for sample in range(SAMPLES):
                file.seek(max(size - SAMPLE_BYTES, 0) * sample // (SAMPLES - 1))
                samples.update(file.read(SAMPLE_BYTES))
    except OSError:
        return None
    return digest(size, samples.hexdigest())


def play_digest(game: str, events: Iterable[Mapping[str, Any]], declared: Mapping[str, Any] | None) -> str:
    """Of the events and the declared result, both as JSON."""
    facts = [(f"{event['t']:.3f}", *map(event.get, EVENT_FACTS)) for event in events]
    return digest(
        game, facts, declared and [declared.get(key) for key in ("winner", "forfeit", "cards_left")]
    )


def record_identity(play: str, played: datetime | None, player_keys: Iterable[str]) -> str:
    """Of a record that brings none of its own."""
    return digest(play, played and played.timestamp(), list(player_keys))


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:24]
