"""The referee counts what the search does not, and so may find a foul that the search never weighed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from referee.events import Event
from referee.rejudging import Rejudge
from referee.verdicts import Kind, Verdict
from vision.tracking.hypothesis import Act, Terms

# A foul's verdict may be dated this long after the act that shows it.
SLACK_SECONDS = 1.0


class Voucher:
    """Keeps every accusation to the one threshold: an event that would give any other is told as doubtful."""

    def __init__(self, terms: Terms) -> None:
        self._terms, self._rejudge = terms, Rejudge()

    def vouched(self, events: Mapping[str, Event], called: Iterable[Act]) -> dict[str, Event]:
        called, told = list(called), dict(events)
        while doubted := self._unweighed(told, called):
            told |= {name: replace(told[name], doubtful=True) for name in doubted}
        return told

    def _unweighed(self, events: Mapping[str, Event], called: list[Act]) -> set[str]:
        verdicts = self._rejudge(self._terms.game.name, self._terms.rulebook.rules, events.values()).verdicts
        fouls = (each for each in verdicts if each.kind is Kind.ILLEGAL)
        names = {foul.events[0] for foul in fouls if not any(_shows(act, foul) for act in called)}
        return {name for name in names if not events[name].doubtful}


def _shows(act: Act, foul: Verdict) -> bool:
    if act.event and act.event.id == foul.events[0]:
        return True
    # A lone spit card, or a pass, is shown to be a foul by a later card.
    rules = (rule for part in act.gist if isinstance(part, tuple) for rule in part)
    return act.t > foul.t - SLACK_SECONDS and foul.rule in rules
