"""Games that come into the library without a camera: a bare result, or a record."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from itertools import product

from pydantic import ValidationError

from cardref.formatting import against
from cardref.saved.identity import play_digest, record_identity
from cardref.saved.library import Library, new_info
from cardref.saved.roster import Roster, named_seats
from cardref.saved.saved_game import SavedGame
from cardref.settings import Settings, first_problem, player_key
from cardref.shapes import Declared, GameInfo
from referee.corrections import Assume, SetCounts, Waive
from referee.errors import BadInput, quoted
from referee.events import Event
from referee.judging import judge_record
from referee.record import DRAW, Record
from referee.serial import to_json

# Some systems have no local time before this.
FIRST_YEAR = 1971
# A record may have been dated in another time zone.
AHEAD = timedelta(days=1)
JUST_BEFORE_SECONDS = 0.001


def enter_result(library: Library, settings: Settings, declared: Declared, day: date | None) -> SavedGame:
    """A game that was not filmed."""
    _check_names(settings)
    title = against(settings.names.values())
    return library.add(new_info(settings, title, declared=declared, played=_on(day), finished=True))


def is_entered(info: GameInfo) -> bool:
    """Whether it is a bare result, with no play to correct."""
    return not (info.live or info.video or info.end) and info.finished


def edit_entered(game: SavedGame, settings: Settings, declared: Declared, day: date | None) -> None:
    """It keeps its day if none is given."""
    info = game.info
    if not is_entered(info) or game.log:
        raise BadInput("only a game that was entered can be edited: correct this one, or declare its result")
    _check_names(settings)
    is_titled = info.title != against(info.settings.names.values())
    game.update(
        settings=settings,
        declared=declared,
        title=info.title if is_titled else against(settings.names.values()),
        played=info.played if day in (None, info.played.astimezone().date()) else _on(day),
    )


def import_record(library: Library, record: Record, title: str) -> SavedGame:
    """Raises BadInput for a record that cannot be true, or that is in the library already."""
    judge_record(record)
    settings, declared = _settings(record), _declared(record)
    played = _checked(record.played) if record.played else None
    play = _play(settings, record.events, declared)
    info = new_info(
        settings,
        title,
        finished=True,
        end=max([0, *(event.t for event in record.events)]),
        played=played or datetime.now(UTC),
        timed=record.timed,
        declared=declared,
        identity=record.identity or record_identity(play, played, map(player_key, settings.names.values())),
    )

    def refuse_repeat(roster: Roster) -> None:
        same = library.find(identities=[info.identity])
        if not record.identity:
            keys = [_keys_of(roster, name) for name in settings.names.values()]
            same += library.find(identities=(record_identity(play, played, each) for each in product(*keys)))
            # An export with no `id` line is known by its date, which is its game's to the microsecond.
            for other in library.find(played=played) if record.camera else ():
                is_theirs = all(
                    player_key(n) in k for n, k in zip(other.settings.names.values(), keys, strict=False)
                )
                if (
                    is_theirs
                    and _play(other.settings, library.open(other.id).judgement.events, other.declared) == play
                ):
                    same.append(other)
        if same:
            mend = "delete its id line" if record.identity else "give it its own date and time"
            raise BadInput(
                f"that game is in the library already, as {quoted(same[0].title)}: if it is another, {mend}"
            )

    start = record.events[0].t if record.events else 0
    counts = [SetCounts(start - JUST_BEFORE_SECONDS, *record.cards)] if record.cards else []
    corrections = [*counts, *(each for each in record.corrections if not isinstance(each, Waive | Assume))]
    return library.add(info, record.events, corrections, refuse_repeat)


def _settings(record: Record) -> Settings:
    settings = Settings().changed(
        game=record.game,
        rules=dict(record.rules),
        names=dict(record.names),
        silenced=tuple(each.rule for each in record.corrections if isinstance(each, Waive)),
        assumed=[name for each in record.corrections if isinstance(each, Assume) for name in each.names],
        best_of=record.best_of,
        scoring=record.scoring,
    )
    settings.check_players()
    return settings


def _declared(record: Record) -> Declared | None:
    if record.winner is None:
        return None
    winner = None if record.winner == DRAW else record.winner
    try:
        return Declared.model_validate(
            {"winner": winner, "forfeit": record.forfeit, "cards_left": record.cards_left}
        )
    except ValidationError as error:
        raise BadInput(first_problem(error.errors())) from None


def _play(settings: Settings, events: Iterable[Event], declared: Declared | None) -> str:
    return play_digest(
        settings.game, map(to_json, events), declared.model_dump(mode="json") if declared else None
    )


def _keys_of(roster: Roster, name: str) -> set[str]:
    """Of every name that its player has had."""
    member = roster.called(name)
    return set(roster.names_of(member)) if member else {player_key(name)}


def _check_names(settings: Settings) -> None:
    if len(named_seats(settings.names)) < len(settings.players):
        raise BadInput("give every player a name, or the game would count for nobody")
    settings.check_players()


def _on(day: date | None) -> datetime:
    """On an earlier day, a game is taken to have been played at noon."""
    if day and day > date.today():
        raise BadInput(f"{day} has not come yet")
    return _checked(datetime.combine(day, time(12))) if day and day != date.today() else datetime.now(UTC)


def _checked(played: datetime) -> datetime:
    """One with no time zone is in this computer's."""
    if played.date() > date.today() + AHEAD:
        raise BadInput(f"{played.date()} has not come yet")
    if played.year < FIRST_YEAR:
        raise BadInput(f"no game can be dated {played.date()}")
    return played.astimezone(UTC)
