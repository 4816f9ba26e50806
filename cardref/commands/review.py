"""`cardref review`: referee recordings."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardref.commands.serving import say
from cardref.commands.shared_options import (
    GameOption,
    JsonOption,
    NamesOption,
    PlayersOption,
    RuleOption,
    print_verdicts,
    seated,
)
from cardref.formatting import clock
from referee.errors import BadInput
from referee.house_rules import parse_rules

if TYPE_CHECKING:
    from cardref.commands.batch import FileOutcome, Plan

BAD_INPUT = 2


def review(
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO...", help="Files, or folders of them.", readable=False)
    ],
    game: GameOption = None,
    rule: RuleOption = None,
    names: NamesOption = None,
    players: PlayersOption = None,
    join: Annotated[
        bool, typer.Option("--join", help="Take the files as the parts of one recording, in this order.")
    ] = False,
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Start here, as in 1:30.")
    ] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", help="Stop here.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Settle this moment: legal, illegal or not visible.")
    ] = None,
    export: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FORMAT",
            help="highlights, slaps, gifs, video, clips, html, csv, jsonl or game; repeat for more.",
        ),
    ] = None,
    upright: Annotated[bool, typer.Option("--upright", help="Shape the highlights for a phone.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For the exports, and --at's frames. Default: here.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, metavar="N", help="How many files to review at once.")] = 1,
    deck: Annotated[str | None, typer.Option(metavar="NAME", help="A deck taught by `deck learn`.")] = None,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own 52-class card model.")
    ] = None,
    slowed: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            help="For slow motion: how many times slower than life it plays. Android's is recognised. "
            "Of an iPhone's, which changes speed, use the original and leave this out.",
        ),
    ] = None,
    as_live: Annotated[
        bool, typer.Option("--as-live", help="Look no further ahead than a live table; print as it would.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Referee recordings as fast as the machine allows."""
    from cardref.choosing import chosen_or_not, with_seats
    from cardref.commands.batch import Plan, videos_in
    from cardref.deck_folder import deck_path
    from cardref.exporting import formats_named
    from cardref.reviews.reviewing import Reading, check_slowed

    seats = seated(names, players)
    rules = with_seats(parse_rules(rule or ()), seats)
    settings = chosen_or_not(game, rules, seats).changed(deck=deck)
    check_slowed(slowed)
    if deck:
        deck_path(deck)
    if weights and not os.path.isfile(weights):  # noqa: PTH113 (Path's raises on too long a name)
        raise BadInput(f"there is no model file {weights}")
    first, last, moment = _times(start, end, at)
    paths = videos_in(videos)
    paths, parts = (paths[:1], tuple(paths[1:])) if join else (paths, ())
    plan = Plan(
        settings,
        Reading(last, weights, as_live, rules),
        first,
        moment,
        exports=formats_named(export or []),
        folder=out or Path(),
        upright=upright,
        slowed=slowed,
        parts=parts,
    )

    failures = 0
    for outcome in _with_progress_bars(paths, plan, jobs):
        _print(outcome, plan, as_json, one_of_many=len(paths) > 1)
        if outcome.problem:
            failures += 1
            print("cardref:", *outcome.problem.split(), file=sys.stderr)
    if failures < len(paths) and plan.at is None:
        say("Saved: `cardref serve` shows the evidence and statistics.")
    if failures:
        raise typer.Exit(BAD_INPUT)


def _times(*texts: str | None) -> tuple[float, float | None, float | None]:
    from cardref.reviews.moment import read_time

    start, end, at = (None if text is None else read_time(text) for text in texts)
    start = start or 0
    if end is not None and end <= start:
        raise BadInput(f"--to must be later than {clock(start)}")
    if at is not None and not start <= at <= (end or at):
        raise BadInput("--at must lie between --from and --to")
    return start, end, at


def _with_progress_bars(paths: Sequence[Path], plan: "Plan", jobs: int) -> Iterator["FileOutcome"]:
    from rich import progress as bars
    from rich.console import Console

    from cardref.commands.batch import review_all

    console = Console(stderr=True)
    label = bars.TextColumn("{task.description}", markup=False)
    columns = (label, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeRemainingColumn())
    display = bars.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    tasks: dict[Path, bars.TaskID] = {}
    is_terminal = console.is_terminal  # a system call, too slow to make at every frame

    def show(path: Path, stage: str, share: float | None) -> None:
        if not is_terminal:
            return
        description = f"{stage} {path.name}"
        if path not in tasks:
            tasks[path] = display.add_task(description, total=None if share is None else 1)
        display.start()
        display.update(tasks[path], description=description, completed=share)

    def hide() -> None:
        if display.live.is_started:
            display.stop()

    try:
        for outcome in review_all(paths, plan, jobs, show):
            if outcome.path in tasks:
                display.remove_task(tasks.pop(outcome.path))
            hide()
            yield outcome
    finally:
        hide()


def _print(outcome: "FileOutcome", plan: "Plan", as_json: bool, one_of_many: bool) -> None:
    summary, ruling, settings = outcome.summary, outcome.ruling, outcome.settings
    if summary is None or settings is None:
        return
    tell = say if as_json else typer.echo
    if one_of_many:
        tell(f"== {outcome.path}")
    file = {"file": str(outcome.path)}
    if not plan.reading.as_live:
        shown = ruling.nearby if ruling else outcome.verdicts
        print_verdicts(shown, as_json=as_json, names=settings.names, extra=file)
    for announcement in outcome.announcements:
        if as_json:
            print(json.dumps(announcement.to_json() | {"shown": announcement.shown} | file))
        elif not announcement.reads_as_before:
            print(f"{announcement} (shown at {clock(announcement.shown)})")
    if ruling is None:
        tell("\n".join(["", *summary.lines()]))
    elif as_json:
        fields = {"t": plan.at, "kind": "ruling", "finding": ruling.finding, "sentence": ruling.reason}
        terms = {"game": settings.game, "rules": settings.rules, "assumed": settings.assumed}
        print(json.dumps(fields | terms | {"frames": outcome.stills and str(outcome.stills)} | file))
    else:
        tell(f"\n{clock(ruling.t)} {typer.style(ruling.finding.upper(), bold=True)}. {ruling.reason}")
        tell("\n".join([*summary.rule_lines(), *[f"Frames: {outcome.stills}"] * bool(outcome.stills)]))
    if settings.assumed:
        say("To choose for yourself, give --game, and --rule NAME=VALUE.")
    for path in outcome.files:
        tell(f"Wrote {path}")
    if one_of_many:
        tell("")
