"""What people changed in a game, for Undo and Redo."""

from collections.abc import Mapping

from cardref.formatting import clock, listed
from cardref.settings import Settings
from cardref.shapes import Shape, VerdictJson
from referee.corrections import AddEvent, Correction, FixCard, Overrule, RemoveEvent, SetCounts, SettleSlap
from referee.events import Event, Move

# The settings that change what is said of a game, and that undo therefore restores.
JUDGED_BY = {
    "rules": "house rules",
    "assumed": "house rules",
    "names": "names",
    "silenced": "silenced calls",
    "best_of": "match",
    "scoring": "match",
}


class UndoStep(Shape):
    """What one change did to a game. With no `settings`, it added the last correction."""

    settings: Settings | None = None  # as they were before
    withdrew: tuple[str, ...] = ()
    restored: tuple[VerdictJson, ...] = ()  # calls that had been withdrawn, and that it made again


def differences(one: Settings, other: Settings) -> list[str]:
    """In words, and only those that can be undone."""
    return list(
        {words: None for name, words in JUDGED_BY.items() if getattr(one, name) != getattr(other, name)}
    )


def judged_as(settings: Settings, other: Settings) -> Settings:
    """With the choices of `other` that can be undone."""
    return settings.changed(**{name: getattr(other, name) for name in JUDGED_BY})


def in_words(change: Correction | Settings, settings: Settings, log: Mapping[str, Event]) -> str:
    """As in "Undo ...". A change of settings is told by how they differ from those in force."""

    def at(event_id: str) -> str:
        return f" at {clock(log[event_id].t)}" if event_id in log else ""

    match change:
        case Settings():
            return f"the change of {listed(differences(change, settings) or ['settings'])}"
        case Overrule():
            return f"overruling the call{at(change.verdict_id.rpartition(':')[0])}"
        case FixCard():
            return f"changing the card{at(change.event_id)} to {change.card.pretty}"
        case AddEvent(event=event):
            return f"adding {'a move' if isinstance(event, Move) else 'what was seen'} at {clock(event.t)}"
        case RemoveEvent():
            return f"removing what was seen{at(change.event_id)}"
        case SettleSlap():
            return (
                f"giving the slap{at(change.event_id)} to {settings.names.get(change.player, change.player)}"
            )
        case SetCounts():
            return f"setting the counts to {listed([str(count) for count in change.cards.values()])}"
    return "the last correction"
