"""A game's changes as lines for a terminal or a program, in the order in which they were shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cardref.formatting import clock
from cardref.shapes import Report, VerdictJson


@dataclass(frozen=True)
class Announcement:
    """A verdict that is new, amended or withdrawn. `shown` is the time of the frame that brought it."""

    verdict: VerdictJson
    shown: float
    is_withdrawal: bool = False
    reads_as_before: bool = False

    def to_json(self) -> dict[str, object]:
        verdict = self.verdict
        if self.is_withdrawal:
            return {"t": verdict.t, "kind": "withdrawn", "id": verdict.id, "sentence": verdict.sentence}
        return verdict.model_dump(mode="json", exclude={"evidence", "withdrawn"}, exclude_unset=True)

    def __str__(self) -> str:
        kind = "withdrawn" if self.is_withdrawal else self.verdict.kind.replace("_", " ")
        return f"{clock(self.verdict.t):>7}  {kind:10}  {self.verdict.sentence}"


class Announcer:
    def __init__(self, already_shown: Iterable[VerdictJson] = ()) -> None:
        self._shown = {verdict.id: verdict for verdict in already_shown}

    def announcements(self, report: Report) -> Iterator[Announcement]:
        for verdict_id in report.removed:
            if (old := self._shown.pop(verdict_id, None)) and not old.withdrawn:
                yield Announcement(old, report.info.end, is_withdrawal=True)
        for verdict in report.verdicts:
            old, self._shown[verdict.id] = self._shown.get(verdict.id), verdict
            if not verdict.withdrawn and verdict != old:
                reads_as_before = old is not None and old.sentence == verdict.sentence
                yield Announcement(verdict, report.info.end, reads_as_before=reads_as_before)
