"""Follows a report's game again from its sightings, with today's tracker and referee."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from cardref.doctor.bug_report import CALLS, MANIFEST, SIGHTINGS, Manifest, uncorrected_verdicts
from cardref.saved.sightings import was_live
from cardref.wording import clock
from referee.errors import BadInput
from referee.events import Blind, Event
from referee.games import find_game
from referee.verdicts import Verdict
from vision.table.recording import Entry, read_recording
from vision.table.sighting import Sighting
from vision.tracking.tracker import Tracker
from vision.view import News

# Two verdicts are the same call when these agree, and their times nearly.
GIST = ("kind", "player", "card", "pile", "rule")
SAME_CALL_SECONDS = 0.25

VerdictFields = Mapping[str, Any]


@dataclass
class Replay:
    manifest: Manifest
    reported: list[VerdictFields]
    verdicts: tuple[Verdict, ...] = ()
    warnings: list[str] = field(default_factory=list)

    @property
    def differences(self) -> list[str]:
        now = [verdict.to_json() for verdict in self.verdicts]
        return [
            *(f"No longer: {_described(each)}" for each in _missing(self.reported, now)),
            *(f"New: {_described(each)}" for each in _missing(now, self.reported)),
        ]

    def lines(self) -> list[str]:
        lines = [
            *self.warnings,
            *(self.differences or [f"The same {len(self.verdicts)} verdicts as reported."]),
        ]
        if call := self.manifest.wrong_call:
            is_gone = _missing([call.model_dump(mode="json")], [each.to_json() for each in self.verdicts])
            lines.append(f"The wrong call at {clock(call.t)} is {'no longer' if is_gone else 'still'} made.")
        return lines


def replay_report(path: Path) -> Replay:
    try:
        with ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            names = sorted(name for name in archive.namelist() if name.startswith(SIGHTINGS))
            if not names:
                raise BadInput(f"{path.name} holds no sightings, so there is nothing to replay")
            replay = Replay(manifest, [json.loads(line) for line in archive.read(CALLS).splitlines()])
            replay.verdicts = uncorrected_verdicts(manifest.settings, _events(archive, names, replay))
    except BadInput:
        raise
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except (BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise BadInput(f"{path.name} is damaged, or is not a report that this cardref can read") from error
    return replay


def _events(archive: ZipFile, names: list[str], replay: Replay) -> list[Event]:
    """As the pipeline gathers them. The game was not watched between one file and the next."""
    manifest, settings = replay.manifest, replay.manifest.settings
    log: dict[str, Event] = {}
    t = 0.0
    for name in names:
        game, told = find_game(settings.game), News()
        tracker = Tracker.of(game, settings.rules, swap_sides=settings.swap_sides, live=was_live(name))
        for entry in _entries(archive, name, replay):
            if isinstance(entry, Sighting):
                if entry.t > manifest.until:
                    break
                if log and name not in log:
                    log[name] = Blind(min(t, entry.t), entry.t, id=name)
                t = entry.t
            told += tracker.update(entry)
        if manifest.finished and name == names[-1]:
            told += tracker.finish()
        log |= {name + event.id: replace(event, id=name + event.id) for event in told.events}
    return list(log.values())


def _entries(archive: ZipFile, name: str, replay: Replay) -> Iterator[Entry]:
    try:
        with archive.open(name) as file:
            yield from read_recording(file)
    except BadInput as error:
        replay.warnings.append(f"Not all was replayed: {error}.")


def _missing(wanted: Iterable[VerdictFields], among: Iterable[VerdictFields]) -> list[VerdictFields]:
    unmatched, missing = list(among), []
    for verdict in wanted:
        if match := next((each for each in unmatched if _is_same_call(verdict, each)), None):
            unmatched.remove(match)
        else:
            missing.append(verdict)
    return missing


def _is_same_call(one: VerdictFields, other: VerdictFields) -> bool:
    is_near = abs(one["t"] - other["t"]) <= SAME_CALL_SECONDS
    return is_near and all(one.get(key) == other.get(key) for key in GIST)


def _described(verdict: VerdictFields) -> str:
    return " ".join([clock(verdict["t"]), *(str(verdict[key]) for key in GIST if verdict.get(key))])
