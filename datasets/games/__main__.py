"""Writes a composited game to a video, with its record and the right verdicts beside it."""

from argparse import ArgumentParser, BooleanOptionalAction
from functools import partial
from pathlib import Path

from datasets.games import RenderedGame, Settings
from datasets.games.options import add_options
from referee.errors import BadInput


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m datasets.games", description=__doc__)
    parser.add_argument("video", type=Path, help="the .mp4 file to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plain", action="store_true", help="vary nothing but the cards and the looks")
    parser.add_argument("--brisk", action=BooleanOptionalAction, help="whatever the seed draws")
    add_options(parser)
    args = parser.parse_args(arguments)
    if args.video.suffix != ".mp4":
        parser.error(f"{args.video} must end in .mp4")
    try:
        draw = Settings if args.plain else partial(Settings.varied, brisk=args.brisk)
        settings = draw(args.seed, **dict(args.set))
        game = RenderedGame(settings, args.art)
        game.write(args.video)
    except (BadInput, OSError) as error:
        parser.error(str(error))
    print(f"{args.video}: {game.seconds:.1f} s, {len(game.truth)} verdicts")


if __name__ == "__main__":
    main()
