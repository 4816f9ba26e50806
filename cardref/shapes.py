"""Games as JSON: the shapes that the API sends, and that saved games keep."""

import base64
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from cardref.formatting import with_words_replaced
from cardref.settings import Settings
from referee.cards import Player, card
from referee.errors import BadInput
from referee.games import find_game
from referee.verdicts import Kind
from vision.view import HeldView, PhotoFinish, PileState, PileView, TableView

CardName = Annotated[str, BeforeValidator(str), Field(examples=["7D"])]
Pixel = Annotated[int, BeforeValidator(round)]
Point = tuple[Pixel, Pixel]


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True, frozen=True)


class Declared(Shape):
    """A result that people gave. It stands in place of the referee's."""

    model_config = ConfigDict(extra="forbid")

    winner: Player | None = Field(description="Null for a draw.")
    forfeit: Literal["game", "match"] | None = Field(default=None, description="What the loser gave up.")
    cards_left: int | None = Field(default=None, ge=1, le=47, description="In the loser's pay-off pile.")

    @model_validator(mode="after")
    def _check_draw(self) -> "Declared":
        if self.winner is None and (self.forfeit or self.cards_left):
            raise ValueError("a draw has no loser, so it has no forfeit and no cards left")
        return self

    def check(self, settings: Settings) -> None:
        if self.winner and self.winner not in settings.players:
            raise BadInput(f"{self.winner} cannot be the winner: nobody sits there")
        if len(settings.players) > 2 and (self.forfeit or self.cards_left):
            raise BadInput("a forfeit and the loser's cards are only for a game of two: name the winner")


class GameInfo(Shape):
    id: int
    title: str
    created: datetime
    live: bool = Field(description="Whether it was refereed as it was played, rather than reviewed.")
    finished: bool = Field(description="False while it is refereed, and after a crash.")
    settings: Settings
    video: Path | None = Field(description="The video, whose clock is the game's.")
    parts: tuple[Path, ...] = Field(default=(), description="The files that follow it, if it came in parts.")
    start: float = Field(description="The time of the first frame that was judged.")
    end: float = Field(description="The time of the last frame that was judged.")
    warnings: tuple[str, ...]
    resumed: datetime | None = Field(default=None, description="When it was last resumed.")
    stream: str | None = Field(
        default=None, description='The network camera. "…" stands for what might have held a password.'
    )
    slowed: float = Field(default=1, description="How many times slower than life the video plays.")
    played: datetime = Field(description="When it was played or filmed, as far as is known.")
    declared: Declared | None = None
    timed: bool = Field(default=True, description="False for a typed record that gave no times.")
    identity: str = Field(description="Saved games that share it are one game, which counts once.")
    footage: str | None = Field(default=None, description="The same for every copy of its video.")
    review_of: int | None = Field(default=None, description="The game whose video it reviews again.")

    @property
    def is_in_play(self) -> bool:
        """So that what the players hold may still be a secret."""
        return self.live and not self.finished

    def with_names(self, names: Mapping[Player, str]) -> Self:
        """The same players under other names. A title that names them all follows."""
        old, title = self.settings.names, self.title
        if all(with_words_replaced(title, {name: ""}) != title for name in old.values()):
            title = with_words_replaced(title, {old[seat]: name for seat, name in names.items()})
        return self.model_copy(update={"title": title, "settings": self.settings.changed(names=dict(names))})


class Result(Shape):
    """How a game ended. What people declared stands in place of what the referee saw."""

    how: Literal["unfinished", "played", "declared", "forfeit"]
    winner: Player | None = Field(description="Null for a draw, and while it is unfinished.")
    score: dict[Player, int] = Field(description="Empty if it is not known.")
    score_counts: str = Field(examples=["rounds won", "pay-off cards left", "cards left"])

    @property
    def is_over(self) -> bool:
        return self.how != "unfinished"

    @property
    def is_declared(self) -> bool:
        return self.how in ("declared", "forfeit")

    def score_lines(self) -> dict[Player, str]:
        return {player: f"{self.score_counts.capitalize()}: {count}" for player, count in self.score.items()}

    def in_words(self, names: Mapping[Player, str]) -> str:
        """As in "Ann won, as declared (rounds won: Ann 3, Bob 1)"."""
        words = f"{names[self.winner]} won" if self.winner else "Drawn" if self.is_over else "No result"
        words += {"declared": ", as declared", "forfeit": " by forfeit"}.get(self.how, "")
        score = ", ".join(f"{names[player]} {count}" for player, count in self.score.items())
        return f"{words} ({self.score_counts}: {score})" if score else words


class SlapTimeJson(Shape):
    player: Player
    reaction_ms: int | None = None
    behind_ms: int | None = None


class VerdictJson(Shape):
    id: str
    t: float
    kind: Kind
    player: Player | None = None
    card: CardName | None = None
    pile: str | None = None
    rule: str | None = None
    cards: dict[Player, int] | None = None
    margin_ms: int | None = None
    reaction_ms: int | None = None
    hands: tuple[SlapTimeJson, ...] = Field(default=(), description="Each hand that raced, in order.")
    racers: tuple[Player, ...] = Field(default=(), description="Those who raced, in the order of seats.")
    settled: bool = Field(default=False, description="Whether the players decided the slap.")
    sentence: str
    confidence: float
    events: tuple[str, ...] = Field(description="The ids of its own event, then of those it rests on.")
    evidence: str | None = Field(default=None, description="The path of a picture of the moment.")
    withdrawn: bool = False


class PileStandingJson(Shape):
    top: CardName | None = Field(description='A card, "down" or "empty".')
    count: int | None
    needs: tuple[int, ...] | None = Field(description="The ranks that fit, from 1 (ace) to 13 (king).")


class LegalMoveJson(Shape):
    player: Player
    card: CardName
    source: str
    target: str


class DisputeJson(Shape):
    owner: Player
    card: CardName | None
    pile: str
    home: str
    verdict_id: str


class StandingJson(Shape):
    """How the game stands. Null means that the referee does not know."""

    piles: Mapping[str, PileStandingJson]
    counts: Mapping[Player, Mapping[str, int | None]]
    legal_moves: tuple[LegalMoveJson, ...]
    disputes: tuple[DisputeJson, ...]
    stock: int | None
    turn: Player | None
    round: int
    rounds_won: Mapping[Player, int]
    stalled: bool
    went_out: Player | None
    awaiting_slap: bool
    round_over: bool
    game_over: bool
    winner: Player | None
    prompts: Mapping[Player, str] = Field(description="What each player must do now, in a few words.")
    why_uncounted: str = Field(default="", description="Why the counts are not known, if they are not.")


class Description(Shape):
    """All that the pages know of the game that is played, under its house rules."""

    title: str
    piles: tuple[str, ...] = Field(description="Those on show.")
    sources: tuple[str, ...] = Field(description="Each player's piles that have a name and no number.")
    wild: tuple[int, ...] = Field(description="The wild ranks, besides jokers.")
    counts: Mapping[str, str] = Field(description="The standing's counts to show, with their labels.")
    recounted: str = Field(description="The count that `set_counts` gives.")
    recount_question: str
    rounds: bool
    stock: bool
    builds: bool

    @classmethod
    def of(cls, settings: Settings) -> "Description":
        game = find_game(settings.game)
        layout = game.lay_out(settings.rules)
        sources = (layout.hidden_source, *layout.other_sources, *layout.face_up_piles)
        table = {"title": game.title, "piles": layout.piles, "sources": sources, "wild": layout.wild}
        return cls.model_validate(vars(game.presentation) | table)


class Report(Shape):
    """A whole game, or what has changed in it."""

    type: Literal["game", "changes"]
    info: GameInfo
    description: Description
    verdicts: tuple[VerdictJson, ...] = Field(description="For `changes`, only the new and the amended.")
    removed: tuple[str, ...] = Field(default=(), description="The ids of verdicts that are no more.")
    standing: StandingJson
    finishes: tuple[str, ...] = Field(description="The ids of the events that have a photo finish.")
    result: Result
    outcome: str = Field(description="The result in words.")
    corrections: int = Field(description="How many corrections and changes of settings there are to undo.")
    undo: str | None = Field(description="What Undo would take back, in words.")
    redo: str | None = Field(description="What Redo would put back, in words.")


class PileJson(Shape):
    name: str
    outline: tuple[Point, ...]
    state: PileState
    card: CardName | None
    covered: bool
    confidence: Annotated[float, BeforeValidator(lambda value: round(float(value), 2))]


class HandJson(Shape):
    player: Player | None
    fingertips: Point
    wrist: Point


class AdviceJson(Shape):
    topic: str
    message: str


class HeldJson(Shape):
    """Where a card is held. It has no field for the card's name, which is its player's secret."""

    outline: tuple[Point, ...]
    face_up: bool
    player: Player | None


class OpenHeldJson(HeldJson):
    card: CardName | None = Field(default=None, description="Null until a live game is finished.")


class ViewJson(Shape):
    """What the camera sees. Points are pixels of the frame."""

    type: Literal["view"] = "view"
    t: float
    size: tuple[int, int]
    piles: tuple[PileJson, ...]
    hands: tuple[HandJson, ...]
    advice: tuple[AdviceJson, ...]
    mirrored: bool
    held: tuple[HeldJson, ...] = ()
    seats: dict[Player, Point] = Field(default={}, description="Where each player is taken to sit.")

    def as_seen(self) -> TableView:
        """Its piles and seats, as the watcher gave them."""
        piles = (
            PileView(p.name, p.outline, p.state, card(p.card) if p.card else None, p.covered, p.confidence)
            for p in self.piles
        )
        return TableView(self.t, self.size, tuple(piles), mirrored=self.mirrored, seats=dict(self.seats))


class OpenViewJson(ViewJson):
    """A saved view, which also names the cards that are held."""

    held: tuple[OpenHeldJson, ...] = ()

    def as_seen(self) -> TableView:
        held = (HeldView(h.outline, card(h.card) if h.card else None, h.face_up, h.player) for h in self.held)
        return replace(super().as_seen(), held=tuple(held))

    def with_hands_hidden(self) -> Self:
        held = tuple(each.model_copy(update={"card": None}) for each in self.held)
        return self.model_copy(update={"held": held})


class FinishFrameJson(Shape):
    t: float
    jpeg: str = Field(description="In base 64.")
    hands: tuple[HandJson, ...]


class FinishJson(Shape):
    """Every frame around a slap, and when each hand came down."""

    event_id: str
    frames: tuple[FinishFrameJson, ...]
    contacts: dict[Player, float]

    @classmethod
    def of(cls, finish: PhotoFinish) -> "FinishJson":
        frames = [
            {"t": frame.t, "jpeg": base64.b64encode(frame.jpeg).decode(), "hands": frame.hands}
            for frame in finish.frames
        ]
        return cls.model_validate(
            {"event_id": finish.event_id, "frames": frames, "contacts": finish.contacts}
        )
