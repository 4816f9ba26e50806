"""`cardref judge`: referee a typed game record."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.shared_options import (
    JsonOption,
    NamesOption,
    PlayersOption,
    RuleOption,
    print_verdicts,
    seated,
)
from cardref.record_files import record_bytes
from referee.errors import BadInput
from referee.house_rules import parse_rules
from referee.judging import judge_record
from referee.record import MAX_RECORD_BYTES, read_record


def judge(
    file: Annotated[str, typer.Argument(metavar="FILE.game", help="The record, or - for standard input.")],
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="For a record that names no game.")
    ] = None,
    rule: RuleOption = None,
    names: NamesOption = None,
    players: PlayersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Referee a typed game record."""
    given, rules = seated(names, players), parse_rules(rule or ())
    data = sys.stdin.buffer.read(MAX_RECORD_BYTES + 1) if file == "-" else record_bytes(Path(file))
    try:
        record = read_record(data, game=game, rules=rules, names=given)
        verdicts = judge_record(record).verdicts
    except BadInput as error:
        raise BadInput(f"{'standard input' if file == '-' else file}: {error}") from None
    if given:
        # Settings know what makes a name, but are slow to load.
        from cardref.settings import Settings

        Settings().changed(game=record.game, rules=dict(record.rules)).with_names(*given.values())
    print_verdicts(verdicts, as_json=as_json, names=record.names, timed=record.timed)
    if not verdicts:
        print("Nothing in this record calls for a verdict.", file=sys.stderr)
