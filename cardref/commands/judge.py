"""`cardref judge`: referee a typed game record."""

from typing import Annotated

import typer

from cardref.commands.options import JsonOption, RuleOption


def judge(
    file: Annotated[str, typer.Argument(metavar="FILE.game", help="The record, or - for standard input.")],
    rule: RuleOption = None,
    as_json: JsonOption = False,
) -> None:
    """Referee a typed game record."""
    raise NotImplementedError("records cannot be read yet")
