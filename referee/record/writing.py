"""Writes a game record."""

from collections import defaultdict
from collections.abc import Iterator

from referee.amending import corrected
from referee.cards import Card
from referee.corrections import Assume, Overrule, SetCounts, SettleSlap, Waive
from referee.events import (
    Blind,
    Deal,
    Declare,
    Draw,
    Event,
    Face,
    Handle,
    Move,
    See,
    Slap,
    Take,
    Turn,
    TwoHands,
)
from referee.record.model import FORMAT_VERSION, Record
from referee.record.words import in_quotes


def write_record(record: Record) -> str:
    """The record as text, with its corrections made, so that reading it back gives the same verdicts."""
    lines = [f"format {FORMAT_VERSION}", f"game {record.game}"]
    lines += [f"rule {name} {value}" for name, value in record.rules.items()]
    if record.camera:
        lines.append("source camera")
    lines += _occasion(record)

    marks = defaultdict(list)
    counts = []
    for correction in record.corrections:
        if isinstance(correction, Overrule):
            event_id, _, tag = correction.verdict_id.rpartition(":")
            if tag.replace("-", "").replace("_", "").isalnum():
                marks[event_id].append(f"overrule={tag}")
        elif isinstance(correction, SettleSlap):
            marks[correction.event_id].append(f"winner={correction.player}")
        elif isinstance(correction, Waive):
            lines.append(f"waive {correction.rule}")
        elif isinstance(correction, Assume) and correction.names:
            lines.append(" ".join(["assume", *correction.names]))
        elif isinstance(correction, SetCounts):
            counts.append(correction)

    if record.cards:
        lines.append(" ".join(["cards", *map(str, record.cards)]))
    steps: list[Event | SetCounts] = [*corrected(record.events, record.corrections), *counts]
    for step in sorted(steps, key=lambda step: step.t):
        if isinstance(step, SetCounts):
            words = ["cards", *map(str, step.cards.values())]
        else:
            words = [_describe(step), *_doubts(step), *marks[step.id]]
        lines.append(" ".join([_seconds(step.t), *words] if record.timed else words))
    return "\n".join(lines) + "\n"


def _occasion(record: Record) -> Iterator[str]:
    """Who played, when, in what match, and the result that people gave."""
    if record.identity:
        yield f"id {record.identity}"
    for seat, name in record.names.items():
        if name.strip() not in ("", seat):
            is_plain = not set(name) & set('#"“')
            yield f"name {seat} {' '.join(name.split()) if is_plain else in_quotes(name)}"
    if record.played:
        yield f"date {record.played.isoformat()}"
    if record.best_of > 1:
        yield f"best-of {record.best_of}"
    if record.scoring != "games":
        yield f"scoring {record.scoring}"
    if record.winner:
        yield f"winner {record.winner}"
    if record.forfeit:
        yield f"forfeit {record.forfeit}"
    if record.cards_left is not None:
        yield f"cards-left {record.cards_left}"


def _seconds(t: float) -> str:
    """Milliseconds, unless that would change the time."""
    short = f"{t:.3f}"
    return short if float(short) == t else repr(float(t))


def _name(card: Card | Face | None) -> str:
    return "??" if card is None else str(card)


def _describe(event: Event) -> str:
    match event:
        case Deal():
            return " ".join(["deal", event.player, *map(_name, event.cards)])
        case Move():
            source, target = (pile.replace(" ", "-") for pile in (event.source, event.target))
            return f"move {event.player} {_name(event.card)} {source} {target}"
        case Turn():
            return f"turn {event.player} {_name(event.card)} {event.pile.replace(' ', '-')}"
        case TwoHands():
            return f"twohands {event.player}"
        case Handle():
            return f"handle {event.player} {event.pile.replace(' ', '-')}"
        case Slap():
            spread = f" +-{_seconds(event.uncertainty)}" if event.uncertainty else ""
            return f"slap {event.player} {event.pile.replace(' ', '-')}{spread}"
        case Take():
            return f"take {event.player} {event.pile.replace(' ', '-')}"
        case Draw():
            return f"draw {event.player} {_name(event.card)} {event.pile.replace(' ', '-')}"
        case Declare():
            is_plain = event.word.isascii() and event.word.isalpha() and event.word.islower()
            return f"declare {event.player} {event.word if is_plain else in_quotes(event.word)}"
        case See():
            return f"see {event.pile} {_name(event.top)}"
        case Blind():
            cause = f" {in_quotes(event.cause)}" if event.cause else ""
            return f"blind {_seconds(max(event.t, event.until))}{cause}"


def _doubts(event: Event) -> list[str]:
    confidence = min(max(round(float(event.confidence), 3), 0), 1)
    return ["?"] * bool(event.doubtful) + [f"confidence={confidence:g}"] * (confidence < 1)
