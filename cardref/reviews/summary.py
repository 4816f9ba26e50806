"""A game in a few lines. "No fouls" is never said without what could not be judged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from cardref.saved.game import SavedGame
from cardref.shapes import AdviceJson
from cardref.wording import clock
from referee.cards import PLAYERS
from referee.events import Blind
from referee.games import find_game
from referee.verdicts import Kind
from referee.wording import in_plain_words

# Finding the piles takes a moment, and the tracker then accounts for it.
FINDING_SECONDS = 1.5
# Hands cross the centre all the time. Under one that stays this long, a card could come and go unseen.
HIDDEN_SECONDS = 3.0
# Advice that was given for less than this is about a passing hand or shadow.
ADVICE_SECONDS = 2.0
# Under these faults of the picture a play may go unseen. The others only make it harder to read.
BLINDING = {
    "frozen": "the picture had frozen",
    "cropped": "some cards ran off the picture",
    "unread": "some cards could not be read",
    "glare": "glare hid some cards",
    "dark": "the picture was too dark",
}
NOT_OF_THE_CAMERA = "no-table", "other-game"


@dataclass(frozen=True)
class Stretch:
    """A time that could not be judged. A single doubtful move starts and ends at once."""

    start: float
    end: float
    reason: str

    def __str__(self) -> str:
        when = clock(self.start) if self.start == self.end else f"{clock(self.start)} to {clock(self.end)}"
        return f"{when}: {self.reason}"


class _Glimpse(NamedTuple):
    t: float
    unseen: list[str]  # why some of the table could not be seen
    advice: tuple[AdviceJson, ...]


@dataclass(frozen=True)
class Summary:
    headline: str
    results: tuple[str, ...]
    unjudged: tuple[Stretch, ...]
    warnings: tuple[str, ...]
    rules: str
    advice: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        gaps = [f"  {gap}" for gap in (*self.unjudged, *self.warnings)]
        coverage = ["Could not be judged:", *gaps] if gaps else ["Every stretch could be judged."]
        advice = [f"Camera: {message}" for message in self.advice]
        return [self.headline, *self.results, *coverage, *advice, f"Rules: {self.rules}"]


def summarise(game: SavedGame) -> Summary:
    info, verdicts = game.info, game.judgement.verdicts
    glimpses = _glimpses(game)
    stretches = _unjudged(game, glimpses)
    stopped = () if info.finished else (f"Nothing after {clock(info.end)} has been judged",)
    warnings = (*info.warnings, *stopped)
    fouls = [verdict.player for verdict in verdicts if verdict.kind is Kind.ILLEGAL]
    if fouls:
        shares = ", ".join(f"{game.settings.names[each]} {fouls.count(each)}" for each in PLAYERS)
        headline = f"{counted(len(fouls), 'foul')} ({shares})"
    else:
        headline = "No fouls in what could be judged" if stretches or warnings else "No fouls"
    plays = sum(verdict.kind is Kind.PLAY for verdict in verdicts)
    endings = (each for each in verdicts if each.kind in (Kind.ROUND_OVER, Kind.GAME_OVER))
    return Summary(
        headline=f"{headline}; {counted(plays, 'play')} in {clock(info.end - info.start)}.",
        results=tuple(verdict.sentence(game.settings.names) for verdict in endings),
        unjudged=stretches,
        warnings=warnings,
        rules=_rules_assumed(game),
        advice=tuple(dict.fromkeys(stretch.reason for _, stretch in _advised(glimpses))),
    )


def _rules_assumed(game: SavedGame) -> str:
    settings = game.settings
    played = find_game(settings.game)
    chosen = [(rule, settings.rules[rule.name]) for rule in played.house_rules]
    # The first is the one on which tables differ most, so it is always told.
    told = [(rule, value) for n, (rule, value) in enumerate(chosen) if n == 0 or value != rule.default]
    rules = [f"{rule.title}: {rule.meaning(value)}" for rule, value in told]
    waived = ", ".join(each.replace("-", " ") for each in settings.waived)
    return ". ".join([played.title, *rules, *([f"Not enforced: {waived}"] if waived else [])])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def unjudged(game: SavedGame) -> tuple[Stretch, ...]:
    return _unjudged(game, _glimpses(game))


def _unjudged(game: SavedGame, glimpses: list[_Glimpse]) -> tuple[Stretch, ...]:
    judgement = game.judgement
    blinds = {event.id: event for event in judgement.events if isinstance(event, Blind)}
    spans = [Stretch(each.t, each.until, "the table could not be seen") for each in blinds.values()]
    if game.info.start > 0 and not game.info.live:
        spans.append(Stretch(0, game.info.start, "not reviewed"))
    spans += _out_of_view(glimpses, game.info.start)
    spans += [
        replace(span, reason=BLINDING[topic]) for topic, span in _advised(glimpses) if topic in BLINDING
    ]
    doubts = [
        Stretch(verdict.t, verdict.t, verdict.sentence(game.settings.names).rstrip("."))
        for verdict in judgement.verdicts
        if verdict.kind in (Kind.UNSURE, Kind.RESYNC) and not blinds.keys() & verdict.events[:1]
    ]
    return tuple(sorted([*_joined(spans), *doubts], key=lambda stretch: stretch.start))


def _glimpses(game: SavedGame) -> list[_Glimpse]:
    """One for each saved view, and an empty one for the end."""
    glimpses = []
    for view in game.each_view():
        hidden = [
            in_plain_words(f"{pile.name} was hidden")
            for pile in view.piles
            if pile.covered and pile.name[0] == "C"
        ]
        glimpses.append(_Glimpse(view.t, hidden if view.piles else ["no game was in view"], view.advice))
    return [*glimpses, _Glimpse(game.info.end, [], ())]


def _out_of_view(glimpses: list[_Glimpse], begun: float) -> Iterator[Stretch]:
    shortest = {"no game was in view": FINDING_SECONDS}
    since = {"no game was in view": begun}
    for t, reasons, _ in glimpses:
        for reason, start in since.items():
            if reason not in reasons and t - start >= shortest.get(reason, HIDDEN_SECONDS):
                yield Stretch(start, t, reason)
        since = {reason: since.get(reason, t) for reason in reasons}


def _advised(glimpses: list[_Glimpse]) -> Iterator[tuple[str, Stretch]]:
    """Each topic of lasting advice about the camera, with when it was given and its words."""
    given: dict[str, Stretch] = {}
    for t, _, advice in glimpses:
        now = {
            each.topic: Stretch(t, t, each.message) for each in advice if each.topic not in NOT_OF_THE_CAMERA
        }
        for topic, stretch in given.items():
            if topic not in now and (t - stretch.start >= ADVICE_SECONDS or topic == "frozen"):
                yield topic, replace(stretch, end=t)
        given = {topic: given.get(topic, stretch) for topic, stretch in now.items()}


def _joined(spans: list[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if joined and span.start < joined[-1].end:
            joined[-1] = Stretch(joined[-1].start, max(span.end, joined[-1].end), joined[-1].reason)
        else:
            joined.append(span)
    return joined
