"""Options and output that several commands share."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import Annotated

import typer

from cardref.wording import clock
from referee.cards import Player
from referee.games import find_game, known_games
from referee.house_rules import parse_rules
from referee.verdicts import Kind, Verdict

DEFAULT_GAME = "spit"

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

GameOption = Annotated[str, typer.Option("--game", metavar="GAME", help=f"{', '.join(known_games())}.")]
RuleOption = Annotated[list[str] | None, typer.Option("--rule", metavar="NAME=VALUE", help=_RULE_HELP)]
NamesOption = Annotated[
    tuple[str, str] | None,
    typer.Option("--names", metavar="A B", help="The players at the bottom (or left) and opposite."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines, and nothing else.")]


def chosen_game(game: str, rule: Iterable[str] | None) -> tuple[str, dict[str, str]]:
    """The game's proper name and every house rule's value, from --game and --rule."""
    found = find_game(game)
    return found.name, found.rules(parse_rules(rule or ()))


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
