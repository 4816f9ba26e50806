"""`cardref watch` and `cardref demo`."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardref.commands.serving import DEFAULT_HOST, HostOption, NoBrowserOption, PortOption, say
from cardref.commands.shared_options import (
    GameOption,
    JsonOption,
    NamesOption,
    PlayersOption,
    RuleOption,
    seated,
)
from cardref.deck_folder import readable_deck
from referee.errors import BadInput
from referee.house_rules import parse_rules

if TYPE_CHECKING:
    from cardref.settings import Settings

SAMPLE = Path(__file__).parent.parent / "sample" / "spit.mp4"

SourceArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[SOURCE]",
        help="A camera's number or name, a stream's URL, `browser`, or a file. Default: the last camera.",
    ),
]


def watch(
    source: SourceArgument = None,
    game: GameOption = None,
    rule: RuleOption = None,
    names: NamesOption = None,
    players: PlayersOption = None,
    best_of: Annotated[int | None, typer.Option(metavar="N", help="Play matches of N games.")] = None,
    no_game: Annotated[bool, typer.Option("--no-game", help="Just show the cards; referee nothing.")] = False,
    swap_sides: Annotated[
        bool | None,
        typer.Option(help="Player A sits at the top or right. Default: as last set up.", show_default=False),
    ] = None,
    deck: Annotated[str | None, typer.Option(metavar="NAME", help="A deck that was taught.")] = None,
    weights: Annotated[Path | None, typer.Option(metavar="PATH", help="Other trained weights.")] = None,
    record: Annotated[bool, typer.Option("--record", help="Keep the video with the game.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on with the last, unfinished game.")
    ] = False,
    as_json: JsonOption = False,
    host: HostOption = DEFAULT_HOST,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
) -> None:
    """Referee a live table."""
    from cardref.choosing import GAME, with_seats
    from cardref.commands.running import run_table
    from cardref.live.live_table import LiveTable
    from cardref.live.sources import camera_of, camera_source, names_camera, open_source, table_name
    from cardref.live.unfinished import last_unfinished, rest_of
    from cardref.pipeline import table_watcher
    from cardref.saved.library import Library
    from cardref.settings import Settings, remembered_settings
    from vision.media.playback import Playback

    seats = seated(names, players)
    rules = with_seats(parse_rules(rule or ()), seats)
    opened = None if source is None else open_source(source)
    # A file shows another table than the one that was set up.
    file = opened.video.path if isinstance(opened, Playback) else None
    remembered = Settings() if file else remembered_settings(table_name(source, opened) if opened else None)
    with closing(Library()) as library:
        unfinished = last_unfinished(library, file) if resume else None
        if resume and unfinished is None:
            raise BadInput(f"there is no unfinished game {f'of {file.name} ' if file else ''}to resume")
        settings = with_game(unfinished.settings if unfinished else remembered or Settings(), game, rules)
        settings = settings.changed(deck=deck or readable_deck(settings.deck))
        if not (game or unfinished):
            settings = settings.changed(assumed=(GAME,))
        if swap_sides is not None:
            settings = settings.changed(swap_sides=swap_sides)
        if seats:
            settings = settings.with_names(*seats.values())
        if best_of is not None:
            settings = settings.changed(best_of=best_of)
        if source is not None:
            settings = settings.with_camera(source if names_camera(source) else None)
        if unfinished:
            opened = rest_of(file, unfinished) if file else opened or camera_of(unfinished)
        with LiveTable(
            library,
            opened or camera_source(settings.camera),
            settings,
            partial(table_watcher, weights=weights, live=True),
            record=record,
            resume=unfinished.id if unfinished else None,
            given_rules=rules,
        ) as table:
            table.sitting.set_game_aside(no_game)
            needs_setup = remembered is None and not (resume or no_game)
            run_table(table, host, port, no_browser=no_browser, as_json=as_json, needs_setup=needs_setup)


def with_game(last: "Settings", game: str | None, rules: dict[str, str]) -> "Settings":
    """The last game and its house rules stand, as far as they go with what is asked for."""
    from cardref.choosing import GAME, chosen_or_not

    name = chosen_or_not(game or (last.game if rules.keys() <= last.rules.keys() else None), rules).game
    if name != last.game:
        return last.changed(game=name, rules=rules, assumed=())
    assumed = set(last.assumed) - {*rules, GAME if game else None}
    return last.changed(rules=last.rules | rules, assumed=sorted(assumed))


def demo(
    as_json: JsonOption = False,
    host: HostOption = DEFAULT_HOST,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
) -> None:
    """Referee the bundled sample game on the dashboard. Needs no camera."""
    from cardref.commands.running import run_table
    from cardref.live.live_table import LiveTable
    from cardref.pipeline import table_watcher
    from cardref.saved.library import Library
    from cardref.settings import Settings
    from vision.media.playback import Playback

    settings = Settings().changed(rules={"finish": "race"}, names={"A": "Player A", "B": "Player B"})
    with (
        closing(Library()) as library,
        LiveTable(
            library, Playback(SAMPLE), settings, partial(table_watcher, live=True), is_sample=True
        ) as table,
    ):
        say("This is a sample game of Spit, on composited video. `cardref watch` referees your own table.")
        run_table(table, host, port, no_browser=no_browser, as_json=as_json, stay=not as_json)
