"""Routes on one game, whether it is being played or was saved long ago."""

import math
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from fastapi.responses import JSONResponse

from cardref.deck_folder import deck_names
from cardref.reviews.call_pictures import picture_of
from cardref.saved.rows import NotFound
from cardref.server.requests import TheGame
from cardref.settings import Settings
from cardref.shapes import Description, FinishJson, OpenViewJson, Report, Shape
from referee.game import Game
from referee.games import known_games
from referee.serial import CorrectionJson, EventJson, to_json

router = APIRouter(prefix="/api", tags=["games"])
Seen = Annotated[
    int | None, Query(description="The `corrections` of the last report. If it has changed, nothing is done.")
]


class HouseRuleJson(Shape):
    name: str
    title: str
    description: str
    default: str
    values: dict[str, str]
    several: bool
    question: str


class PresentationJson(Shape):
    summary: str
    picture: tuple[str, ...]
    announces: tuple[str, ...]


class GameChoice(Shape):
    name: str
    title: str
    house_rules: tuple[HouseRuleJson, ...]
    fouls: dict[str, str]
    presentation: PresentationJson
    description: Description  # under the default house rules

    @classmethod
    def of(cls, game: Game) -> "GameChoice":
        return cls.model_validate(vars(game) | {"description": Description.of(Settings(game=game.name))})


class Choices(Shape):
    games: tuple[GameChoice, ...]
    decks: tuple[str, ...]


@router.get("/choices")
def choices() -> Choices:
    """The games, their house rules, and the decks that have been taught."""
    return Choices(
        games=tuple(map(GameChoice.of, known_games().values())),
        decks=tuple(deck_names()),
    )


@router.get("/games/{game_id}")
def report(game: TheGame) -> Report:
    """A game's verdicts, withdrawn calls among them, and how it stands."""
    return game.report()


@router.get("/games/{game_id}/events", response_model=list[EventJson])
def events(game: TheGame) -> JSONResponse:
    """What happened on the table, as corrected, in time order."""
    return JSONResponse([to_json(event) for event in game.judgement.events])


@router.put("/games/{game_id}/settings")
def change_settings(game: TheGame, settings: Settings) -> Report:
    """Judge the game again under other house rules or names."""
    game.change_settings(settings)
    return game.report()


@router.post("/games/{game_id}/corrections")
def correct(game: TheGame, correction: Annotated[CorrectionJson, Body()]) -> Report:
    """Put something right. Later verdicts follow."""
    game.correct(correction)
    return game.report()


@router.delete("/games/{game_id}/corrections/last")
def undo(game: TheGame, corrections: Seen = None) -> Report:
    """Take back the last correction, or change of rules, names or match."""
    game.undo(corrections)
    return game.report()


@router.post("/games/{game_id}/corrections/redo")
def redo(game: TheGame, corrections: Seen = None) -> Report:
    """Put back what was last undone."""
    game.redo(corrections)
    return game.report()


@router.get("/games/{game_id}/views")
def views(game: TheGame, start: float = 0, end: float | None = None) -> list[OpenViewJson]:
    """The piles as they were at `start`, and after each change until `end`."""
    return game.views(start, math.inf if end is None else end)


@router.get(
    "/games/{game_id}/evidence", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
)
def evidence(game: TheGame, verdict: str) -> Response:
    """The table at the moment of a call."""
    if jpeg := picture_of(game, verdict):
        return Response(jpeg, media_type="image/jpeg")
    raise NotFound("that call has no picture")


@router.get("/games/{game_id}/finish")
def photo_finish(game: TheGame, event: str) -> FinishJson:
    """The frames around a slap."""
    if finish := game.photo_finish(event):
        return finish
    raise NotFound("that event has no photo finish")
