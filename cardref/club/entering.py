"""Games that come into the library without a camera: a bare result, or a record."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from functools import partial

from cardref.saved.game import SavedGame
from cardref.saved.library import Library
from cardref.settings import Settings
from cardref.shapes import Declared
from referee.cards import A, B, Player
from referee.corrections import SetCounts, Waive
from referee.errors import BadInput, quoted
from referee.judging import judge_record
from referee.record import Record

# Some systems have no local time outside these years.
YEARS = range(1971, 3000)
JUST_BEFORE_SECONDS = 0.001


def enter_result(library: Library, settings: Settings, declared: Declared, day: date | None) -> SavedGame:
    """A game that was not filmed. On an earlier day, it is taken to have been played at noon."""
    if day and day > date.today():
        raise BadInput(f"{day} has not come yet")
    settings.check_players()
    played = _moment(datetime.combine(day, time(12)) if day and day != date.today() else None)
    title = f"{settings.names[A]} against {settings.names[B]}"
    return _new_game(library, settings, title, lambda game: game.update(declared=declared, played=played))


def import_record(library: Library, record: Record, title: str) -> SavedGame:
    """Raises BadInput for a record that cannot be true, or that is in the library already."""
    judge_record(record)
    waived = tuple(each.rule for each in record.corrections if isinstance(each, Waive))
    settings = Settings().changed(game=record.game, rules=dict(record.rules), silenced=waived)
    settings, played = settings.with_names(record.names.get(A), record.names.get(B)), _moment(record.played)
    times = [event.t for event in record.events]
    for info in library.games():
        is_alike = (info.played, info.settings.names) == (played, settings.names)
        if is_alike and times and [event.t for event in library.open(info.id).judgement.events] == times:
            raise BadInput(f"that game is in the library already, as {quoted(info.title)}")
    return _new_game(library, settings, title, partial(_fill, record, played))


def _fill(record: Record, played: datetime, game: SavedGame) -> None:
    start = record.events[0].t if record.events else 0
    counts = [SetCounts(start - JUST_BEFORE_SECONDS, *record.cards)] if record.cards else []
    game.take_in(record.events, [*counts, *(c for c in record.corrections if not isinstance(c, Waive))])
    winner = Player(record.winner) if record.winner in tuple(Player) else None
    game.update(
        played=played,
        timed=record.timed,
        declared=Declared(winner=winner) if record.winner else None,
    )


def _moment(played: datetime | None) -> datetime:
    """Now, if none is given. One with no time zone is in this computer's."""
    if played and played.year not in YEARS:
        raise BadInput(f"no game can be dated {played.date()}")
    return (played or datetime.now()).astimezone(UTC)


def _new_game(
    library: Library, settings: Settings, title: str, fill: Callable[[SavedGame], None]
) -> SavedGame:
    game = library.create(settings, title, live=False)
    try:
        fill(game)
        game.update(finished=True)
    except BaseException:
        library.delete(game.id)
        raise
    return game
