"""Command-line options that the renderer and the benchmarks share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from datasets.art import Art
from datasets.games.variations import Settings


def setting(text: str) -> tuple[str, Any]:
    """Reads NAME=VALUE. Commas separate the parts of a value, as in size=640,360."""
    name, _, value = text.partition("=")
    name, kinds = name.replace("-", "_"), get_type_hints(Settings)
    if name not in kinds or name == "seed":
        raise ArgumentTypeError(f"no setting is called {name}: choose from {', '.join(list(kinds)[1:])}")
    parts = [part for part in value.split(",") if part]
    try:
        given = parts if get_origin(kinds[name]) is tuple else None if value == "none" else value
        return name, TypeAdapter(kinds[name], config={"allow_inf_nan": False}).validate_python(given)
    except ValidationError as error:
        raise ArgumentTypeError(f"{text}: {error.errors()[0]['msg']}") from None


def art_folder(text: str) -> Art:
    try:
        return Art(Path(text))
    except FileNotFoundError as error:
        raise ArgumentTypeError(str(error)) from None


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--art", type=art_folder, default=Art(), help="an art folder; else all is drawn")
    parser.add_argument(
        "--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help="force a setting"
    )
