"""Options and output that several commands share."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import Annotated

import typer

from cardref.formatting import clock
from referee.cards import SEATS, Player
from referee.errors import BadInput
from referee.games import known_games
from referee.verdicts import Kind, Verdict

_RULE_HELP = "A house rule; repeat for more. " + " ".join(
    f"{game.title}: {', '.join(f'{rule.name}={rule.default}' for rule in game.house_rules)}."
    for game in known_games().values()
)
_COLOURS = {
    Kind.ILLEGAL: "red",
    **dict.fromkeys((Kind.LATE, Kind.UNSURE, Kind.RESYNC), "yellow"),
    **dict.fromkeys((Kind.STALL, Kind.SLAP), "cyan"),
    **dict.fromkeys((Kind.PILE_WON, Kind.ROUND_OVER, Kind.GAME_OVER), "green"),
}

GameOption = Annotated[
    str | None,
    typer.Option("--game", metavar="GAME", help=f"{', '.join(known_games())}. Default: as the table shows."),
]
RuleOption = Annotated[list[str] | None, typer.Option("--rule", metavar="NAME=VALUE", help=_RULE_HELP)]
NamesOption = Annotated[
    tuple[str, str] | None,
    typer.Option("--names", metavar="A B", help="The players at the bottom (or left) and opposite."),
]
PlayersOption = Annotated[
    str | None,
    typer.Option("--players", metavar="A,B,…", help="Two to six names, clockwise from the bottom."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines, and nothing else.")]


def seated(names: tuple[str, str] | None, players: str | None) -> dict[Player, str]:
    """Each seat's name, from --names or --players."""
    if players is None:
        return dict(zip(SEATS, names or (), strict=False))
    if names:
        raise BadInput("give --names or --players, not both")
    listed = [name.strip() for name in players.strip(", ").split(",")]
    if not 2 <= len(listed) <= len(SEATS):
        raise BadInput(
            f"--players takes 2 to {len(SEATS)} names, as in Ann,Bob,Cy. For a count: --rule players=3"
        )
    return dict(zip(SEATS, listed, strict=False))


def print_verdicts(
    verdicts: Iterable[Verdict],
    *,
    as_json: bool,
    names: Mapping[Player, str] | Mapping[str, str] | None = None,
    extra: Mapping[str, object] | None = None,
    timed: bool = True,
) -> None:
    """One line for each verdict, on standard output. `extra` adds fields to the JSON, such as the file."""
    for verdict in verdicts:
        if as_json:
            print(json.dumps({**verdict.to_json(names), **(extra or {})}))
            continue
        when = clock(verdict.t) if timed else f"{verdict.t:.0f}"
        kind = typer.style(f"{verdict.kind.replace('_', ' '):10}", fg=_COLOURS.get(verdict.kind))
        rule = f" [{verdict.rule}]" if verdict.rule else ""
        typer.echo(f"{when:>7}  {kind}  {verdict.sentence(names)}{rule}", file=sys.stdout)
    sys.stdout.flush()
