"""The referee's notebook: the one place where verdicts are made, held back and withdrawn."""

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from operator import attrgetter

from referee.cards import Card, Player
from referee.corrections import Assume, Correction, Overrule, SettleSlap, Waive
from referee.errors import Impossible
from referee.events import Blind, Event
from referee.verdicts import Foul, Kind, SlapTime, Verdict
from referee.wording import literally

# People can wave these away, though nothing depends on them.
_DISMISSIBLE = (Kind.UNSURE, Kind.RESYNC, Kind.STALL)
_RESULTS = (Kind.SLAP, Kind.PILE_WON, Kind.ROUND_OVER, Kind.GAME_OVER)


@dataclass(frozen=True, slots=True)
class Fault:
    """A rule that seems broken. Only a `firm` fault, which rests on nothing in doubt, is called a foul."""

    rule: Foul
    wording: str
    firm: bool = True
    grounds: Sequence[Event | None] = ()


class Calls:
    """A verdict's id is its event's id, a colon and a tag, so it is the same each time a log is judged."""

    def __init__(
        self, corrections: Iterable[Correction] = (), going_back: frozenset[str] = frozenset()
    ) -> None:
        self.going_back = going_back  # moves that are fair now, but were called and then taken back
        self._verdicts: dict[str, Verdict] = {}
        self._overruled: set[str] = set()
        self._waived: set[Foul] = set()
        self._assumed: set[str] = set()
        self.settled: dict[str, Player] = {}  # who won, by the id of a slap
        self.blind_until = -math.inf
        self.may_be_another_game = False  # so that no foul is called, and no result given
        for correction in corrections:
            if isinstance(correction, Overrule):
                self._overruled.add(correction.verdict_id)
            elif isinstance(correction, Waive):
                self._waived.add(correction.rule)
            elif isinstance(correction, Assume):
                self._assumed.update(correction.names)
            elif isinstance(correction, SettleSlap):
                self.settled[correction.event_id] = correction.player

    def __deepcopy__(self, memo: object) -> "Calls":
        """Verdicts are frozen, so a copy need not visit each."""
        twin = copy(self)
        twin._verdicts = self._verdicts.copy()
        return twin

    def verdicts(self) -> tuple[Verdict, ...]:
        kept = (
            v for v in self._verdicts.values() if not (v.id in self._overruled and v.kind in _DISMISSIBLE)
        )
        if self.may_be_another_game:
            kept = (verdict for verdict in kept if verdict.kind not in _RESULTS)
        return tuple(sorted(kept, key=attrgetter("t")))

    def trusts(self, event: Event) -> bool:
        return not event.doubtful and event.t >= self.blind_until

    def overruled(self, event: Event, tag: str) -> bool:
        return f"{event.id}:{tag}" in self._overruled

    @property
    def stall_is_overruled(self) -> bool:
        """Whether the players waved the latest stall away."""
        stalls = (v for v in reversed(self._verdicts.values()) if v.kind is Kind.STALL)
        return bool(self._overruled) and any(v.id in self._overruled for v in islice(stalls, 1))

    def first_fault(self, *faults: Fault | None) -> Fault | None:
        """The first that breaks a rule which this table enforces."""
        for fault in faults:
            if fault and fault.rule not in self._waived:
                return fault
        return None

    def first_foul(self, fouls: Iterable[Foul]) -> Foul | None:
        """The first that this table enforces."""
        return next((foul for foul in fouls if foul not in self._waived), None)

    def is_guessed(self, *names: str) -> bool:
        """Whether any of these house rules, or the "game" itself, was only assumed."""
        return not self._assumed.isdisjoint(names)

    def say(
        self,
        event: Event,
        kind: Kind,
        wording: str,
        player: Player | None = None,
        card: Card | None = None,
        pile: str | None = None,
        *,
        rule: Foul | None = None,
        cards: Mapping[Player, int] | None = None,
        margin_ms: int | None = None,
        reaction_ms: int | None = None,
        hands: tuple[SlapTime, ...] = (),
        settled: bool = False,
        grounds: Sequence[Event | None] = (),
        tag: str = "",
    ) -> Verdict:
        """Gives a verdict at the time of `event`. `grounds` are the earlier events that it rests on."""
        name = f"{event.id}:{tag or kind}"
        if name in self._verdicts:
            name += f"-{len(self._verdicts)}"
        events, confidence = [event.id], event.confidence
        for ground in grounds:
            if ground and ground.id not in events:
                events.append(ground.id)
                confidence = min(confidence, ground.confidence)
        verdict = self._verdicts[name] = Verdict(
            event.t,
            kind,
            player,
            card,
            pile,
            rule,
            cards,
            margin_ms,
            name,
            tuple(events),
            confidence,
            wording,
            reaction_ms,
            hands,
            settled,
        )
        return verdict

    def accuse(
        self, event: Event, player: Player, fault: Fault, card: Card | None = None, pile: str | None = None
    ) -> Verdict | None:
        """Calls a foul, or says `unsure` if anything is in doubt. None if the players let it pass."""
        tag = f"{fault.rule}-{player}"
        if fault.rule in self._waived or self.overruled(event, tag) or self.overruled(event, f"maybe-{tag}"):
            return None
        foul = self.say(
            event,
            Kind.ILLEGAL,
            fault.wording,
            player,
            card,
            pile,
            rule=fault.rule,
            grounds=fault.grounds,
            tag=tag,
        )
        return (
            foul if fault.firm and self.trusts(event) and not self.may_be_another_game else self.soften(foul)
        )

    def soften(self, foul: Verdict) -> Verdict:
        """Turns a foul into `unsure`."""
        if foul.kind is not Kind.ILLEGAL:
            return foul
        self.withdraw(foul)
        event_id, _, tag = foul.id.rpartition(":")
        wording = f"Not sure, so no foul. It looked like this: {foul.wording}"
        doubt = replace(foul, kind=Kind.UNSURE, id=f"{event_id}:maybe-{tag}", wording=wording)
        self._verdicts[doubt.id] = doubt
        return doubt

    def refuse(self, event: Event, cause: str, *, camera: bool) -> None:
        """The event means nothing in this game. In a typed record that is an error."""
        if not camera:
            raise Impossible(event.id, cause)
        self.say(event, Kind.UNSURE, f"Something could not be judged: {literally(cause)}.")

    def withdraw(self, *verdicts: Verdict) -> None:
        for verdict in verdicts:
            self._verdicts.pop(verdict.id, None)

    def reinstate(self, verdict: Verdict) -> None:
        self._verdicts[verdict.id] = verdict

    def bookmark(self) -> int:
        return len(self._verdicts)

    def rewind(self, bookmark: int) -> None:
        """Withdraws everything said since the bookmark."""
        while len(self._verdicts) > bookmark:
            self._verdicts.popitem()

    def go_blind(self, blind: Blind) -> None:
        if blind.t > self.blind_until:
            cause = literally(blind.cause) or "the table could not be seen"
            self.say(blind, Kind.UNSURE, f"For a while {cause}, so nothing there is a foul.")
        self.blind_until = max(self.blind_until, blind.t, blind.until)
