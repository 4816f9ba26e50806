"""Follows a report's game again from its sightings, with today's tracker and referee."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from pydantic import ValidationError

from cardref.doctor.bug_report import CALLS, MANIFEST, SIGHTINGS, Manifest, ReportedCall, uncorrected_verdicts
from cardref.doctor.report_file import ReportFile, open_report
from cardref.formatting import clock
from cardref.saved.sightings import was_live
from cardref.settings import first_problem, one_line
from referee.errors import BadInput
from referee.events import Blind, Event
from referee.games import find_game
from referee.verdicts import Verdict
from vision.table.observation import Observation
from vision.table.recording import Entry, read_recording
from vision.tracking.tracker import Tracker
from vision.view import News

# Two verdicts are the same call when their gists agree, and their times nearly.
SAME_CALL_SECONDS = 0.25


@dataclass
class Replay:
    manifest: Manifest
    reported: list[ReportedCall]
    verdicts: tuple[Verdict, ...] = ()
    warnings: list[str] = field(default_factory=list)
    entries: int = 0  # how many were replayed

    @property
    def differences(self) -> list[str]:
        now = self._calls()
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
            lines.append(f"The wrong call at {clock(call.t)} {self._fate(call)}.")
        return lines

    def _fate(self, call: ReportedCall) -> str:
        was_made, is_made = (not _missing([call], among) for among in (self.reported, self._calls()))
        if was_made:
            return "is still made" if is_made else "is no longer made"
        if is_made:
            return "was not among the camera's own verdicts, but is now"
        if call.withdrawn:
            return "had already been withdrawn, and a replay shows only final verdicts"
        return "came from a correction, and a replay leaves corrections out"

    def _calls(self) -> list[ReportedCall]:
        return [ReportedCall.model_validate(verdict.to_json()) for verdict in self.verdicts]


def replay_report(path: Path) -> Replay:
    with open_report(path) as report:
        replay = _as_reported(report)
        sightings = {name: report.sightings(name) for name in report.names if _holds_sightings(name)}
    if not sightings:
        raise BadInput(f"{path.name} holds no sightings, so there is nothing to replay")
    replay.verdicts = uncorrected_verdicts(replay.manifest.settings, _events(sightings, replay))
    if replay.warnings and not replay.entries:
        raise BadInput(f"the sightings in {path.name} are damaged, or from a later cardref")
    return replay


def _holds_sightings(name: str) -> bool:
    # A report that was unpacked and zipped again lists its folders too.
    return name.startswith(SIGHTINGS) and name.endswith(".xz")


def _as_reported(report: ReportFile) -> Replay:
    try:
        manifest = Manifest.model_validate_json(report.text(MANIFEST))
        return Replay(manifest, list(map(ReportedCall.model_validate_json, report.text(CALLS).splitlines())))
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"] == ("version",):
            raise BadInput(f"{report.name} was written by a later cardref: install that one") from None
        raise BadInput(f"{report.name} is malformed: {first_problem([problem])[:200]}") from None


def _events(sightings: Mapping[str, IO[bytes]], replay: Replay) -> list[Event]:
    """As the pipeline gathers them. The game was not watched between one file and the next."""
    manifest, settings = replay.manifest, replay.manifest.settings
    log: dict[str, Event] = {}
    t = 0.0
    for name, file in sightings.items():
        game, told = find_game(settings.game), News()
        tracker = Tracker.of(
            game, settings.rules_to_follow, swap_sides=settings.swap_sides, live=was_live(name)
        )
        for entry in _entries(file, replay):
            if isinstance(entry, Observation):
                if entry.t > manifest.until:
                    break
                if log and name not in log:
                    log[name] = Blind(min(t, entry.t), entry.t, id=name)
                t = entry.t
            told += tracker.update(entry)
        if manifest.finished and name == max(sightings):
            told += tracker.finish()
        log |= {name + event.id: replace(event, id=name + event.id) for event in told.events}
    return list(log.values())


def _entries(file: IO[bytes], replay: Replay) -> Iterator[Entry]:
    """A crash cuts the last sightings off, and those before them are still worth replaying."""
    try:
        for entry in read_recording(file):
            replay.entries += 1
            yield entry
    except BadInput as error:
        replay.warnings.append(f"Not all was replayed: {error}.")


def _missing(wanted: Iterable[ReportedCall], among: Iterable[ReportedCall]) -> list[ReportedCall]:
    unmatched, missing = defaultdict(list), []
    for call in among:
        unmatched[call.gist].append(call.t)
    for call in wanted:
        times = unmatched[call.gist]
        if (match := next((t for t in times if abs(t - call.t) <= SAME_CALL_SECONDS), None)) is None:
            missing.append(call)
        else:
            times.remove(match)
    return missing


def _described(call: ReportedCall) -> str:
    return one_line(" ".join([clock(call.t), *filter(None, call.gist)]))
