"""`cardref watch` and `cardref demo`."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardref.commands.options import JsonOption, NamesOption, RuleOption
from cardref.commands.serving import DEFAULT_HOST, HostOption, NoBrowserOption, PortOption, say
from cardref.decks import readable_deck
from referee.errors import BadInput
from referee.games import find_game, known_games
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
GameOption = Annotated[
    str | None,
    typer.Option("--game", metavar="GAME", help=f"{', '.join(known_games())}. Default: as last set up."),
]


def watch(
    source: SourceArgument = None,
    game: GameOption = None,
    rule: RuleOption = None,
    names: NamesOption = None,
    best_of: Annotated[int | None, typer.Option(metavar="N", help="Play matches of N games.")] = None,
    no_game: Annotated[bool, typer.Option("--no-game", help="Just show the cards; referee nothing.")] = False,
    swap_sides: Annotated[
        bool, typer.Option("--swap-sides", help="Player A sits at the top or right.")
    ] = False,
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
    from cardref.commands.running import run_table
    from cardref.live.sources import camera_of, camera_source, names_camera, open_source, table_name
    from cardref.live.table import LiveTable
    from cardref.live.unfinished import last_unfinished, rest_of
    from cardref.pipeline import table_watcher
    from cardref.saved.library import Library
    from cardref.settings import Settings, remembered_settings
    from vision.media.playback import Playback

    opened = None if source is None else open_source(source)
    # A file shows another table than the one that was set up.
    file = opened.video.path if isinstance(opened, Playback) else None
    remembered = Settings() if file else remembered_settings(table_name(source, opened) if opened else None)
    with closing(Library()) as library:
        unfinished = last_unfinished(library, file) if resume else None
        if resume and unfinished is None:
            raise BadInput(f"there is no unfinished game {f'of {file.name} ' if file else ''}to resume")
        settings = (
            unfinished.settings if unfinished else (remembered or Settings()).changed(swap_sides=swap_sides)
        )
        settings = with_options(settings, game, rule, deck)
        if names:
            settings = settings.with_names(*names)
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
        ) as table:
            table.sitting.set_game_aside(no_game)
            needs_setup = remembered is None and not (resume or no_game)
            run_table(table, host, port, no_browser=no_browser, as_json=as_json, needs_setup=needs_setup)


def with_options(
    settings: "Settings", game: str | None, rule: list[str] | None, deck: str | None
) -> "Settings":
    name = find_game(game).name if game else settings.game
    rules = (settings.rules if name == settings.game else {}) | parse_rules(rule or ())
    return settings.changed(game=name, rules=rules, deck=deck or readable_deck(settings.deck))


def demo(
    as_json: JsonOption = False,
    host: HostOption = DEFAULT_HOST,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
) -> None:
    """Referee the bundled sample game on the dashboard. Needs no camera."""
    from cardref.commands.running import run_table
    from cardref.live.table import LiveTable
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
