"""Measures the referee on composited games: honest play, fouls, a party, a whole game or a low camera."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean
from typing import Any

from benchmarks.scoring import Outcome, benchmark_parser, print_table, share
from benchmarks.watching import referee
from datasets.games import CARD_FOULS, MALICE, SLAPPING, SPIT, RenderedGame, Settings
from referee.errors import BadInput

FEATURES: dict[str, Callable[[Settings], object]] = {
    "all": lambda s: True,
    "Spit": lambda s: s.game == SPIT,
    "Spite and Malice": lambda s: s.game == MALICE,
    "fast play": lambda s: s.pace > 0.8,
    "races": lambda s: s.game == SPIT and s.races,
    "cards covered unseen": lambda s: s.game == SPIT and s.covering,
    "cards between piles": lambda s: s.game == SPIT and s.between_piles,
    "hovering cards": lambda s: s.hovering,
    "idle hands": lambda s: s.fidgeting,
    "hand cards in view": lambda s: s.game == MALICE and s.stray_cards,
    "dealt from the right": lambda s: s.game == SPIT and any(s.dealt_from_right),
    "fanned piles": lambda s: s.fanned,
    "spit cards held": lambda s: s.game == SPIT and s.spit_cards_held,
    "seated left and right": lambda s: s.side_by_side,
    "tilt over 25 degrees": lambda s: s.tilt > 25,
    "mirrored": lambda s: s.mirrored,
    "clutter": lambda s: s.clutter,
    "dim": lambda s: s.brightness < 0.68,
    "changing light": lambda s: s.light_changes,
    "knocked": lambda s: s.knocks,
    "shaking": lambda s: s.shake,
    "deal seen": lambda s: s.start == "dealing",
    "joined mid-round": lambda s: s.start == "mid-round",
}
CONFIDENCE_BANDS = 0, 0.5, 0.75, 0.9, 0.99, 1.01
LID_TILTS = 60, 70
SUMMARY = "Games", "Plays right", "False calls", "Returns", "Stalls", "Slaps", "Endings", "Doubts a minute"


def honest(seed: int) -> dict[str, Any]:
    return {"game": MALICE if seed % 3 == 2 else SPIT}


def fouls(seed: int) -> dict[str, Any]:
    game = honest(seed)["game"]
    # Under the house rule that bars stacking, every other stacking foul goes by its name.
    left_out = "unequal-stack" if seed // 2 % 2 else "no-stacking"
    # The rarest chances come first, so that they are taken.
    kinds = tuple(foul for foul in reversed(CARD_FOULS[game]) if foul != left_out)
    return {"game": game, "fouls": kinds, "fouls_stand": bool(seed % 2), "start": "dealt"}


def whole(seed: int) -> dict[str, Any]:
    """One player is much the stronger, or the game could last an hour."""
    return {"rounds": 60, "pace": 0.9, "handicap": 0.55, "finish": "choice", "start": "dealing"}


def lid(seed: int) -> dict[str, Any]:
    """A laptop stands at the side of the table, so the players are left and right of it."""
    return {"tilt": LID_TILTS[seed % 2], "side_by_side": True, "start": "dealt", "shake": 0, "roll": 0}


def neighbours(seed: int) -> dict[str, Any]:
    """Speed and the slapping games."""
    game = ("ratscrew", "speed", "snap", "slapjack")[seed % 4]
    return {"game": game, "fouls": CARD_FOULS[game], "start": "dealt", "seconds": 60}


def party(seed: int) -> dict[str, Any]:
    """Three to six players."""
    game = SLAPPING[seed % len(SLAPPING)]
    return {"game": game, "players": 3 + seed % 4, "fouls": CARD_FOULS[game], "start": "dealt", "seconds": 30}


SUITES = {
    "party": (party, 30),
    "neighbours": (neighbours, 32),
    "honest": (honest, 36),
    "fouls": (fouls, 36),
    "whole": (whole, 1),
    "lid": (lid, 8),
}


def total(outcomes: list[Outcome]) -> Counter[str]:
    return sum((outcome.tally for outcome in outcomes), Counter())


def summary(tally: Counter[str]) -> list[object]:
    """A miss and an extra call count alike."""

    def right(group: str) -> str:
        return share(
            tally[f"found {group}"], sum(tally[f"{f} {group}"] for f in ("found", "missed", "extra"))
        )

    others = map(right, ("returns", "stalls", "slaps", "endings"))
    doubts = 60 * tally["doubts"] / max(tally["seconds"], 1)
    return [tally["games"], right("plays"), tally["extra fouls"], *others, f"{doubts:.1f}"]


def print_features(outcomes: list[Outcome], features: dict[str, Callable[[Settings], object]]) -> None:
    groups = {name: [o for o in outcomes if has(o.game.settings)] for name, has in features.items()}
    print_table(
        ["With", *SUMMARY], [[name, *summary(total(group))] for name, group in groups.items() if group]
    )


def print_fouls(outcomes: list[Outcome]) -> None:
    rows = []
    for game, kinds in CARD_FOULS.items():
        played = [o for o in outcomes if o.game.settings.game == game]
        tallies = [
            total([o for o in played if o.game.settings.fouls_stand == stand]) for stand in (False, True)
        ]
        for kind in kinds if played else ():
            found = [share(n[f"found {kind}"], n[f"found {kind}"] + n[f"missed {kind}"]) for n in tallies]
            rows.append([game, kind, *found, sum(n[f"extra {kind}"] for n in tallies)])
    print_table(["Game", "Foul", "Found, taken back", "Found, left to stand", "False calls"], rows)
    print_calibration(outcomes)


def print_calibration(outcomes: list[Outcome]) -> None:
    accusations = [each for outcome in outcomes for each in outcome.accusations()]
    rows = []
    for least, most in pairwise(CONFIDENCE_BANDS):
        if band := [(chance, is_real) for chance, is_real in accusations if least <= chance < most]:
            chances, real = zip(*band, strict=True)
            rows.append(
                [f"{least:g} to {min(most, 1):g}", f"{fmean(chances):.1%}", share(sum(real), len(real))]
            )
    print_table(["Confidence of a foul", "Mean", "Really fouls"], rows)


def print_slaps(outcomes: list[Outcome]) -> None:
    count = Counter(slap for outcome in outcomes for slap in outcome.slaps())
    rows = [
        [name, *(count[is_close, fate] for fate in ("right", "unnamed", "wrong"))]
        for name, is_close in (("Alone, or a frame or more apart", False), ("Within a frame", True))
    ]
    if count:
        print_table(["Slaps", "Right", "No winner named", "Wrong winner"], rows)


def print_winners(outcomes: list[Outcome]) -> None:
    rows = []
    for outcome in outcomes:
        both = outcome.game.truth, outcome.calls
        winners = [
            next((c["player"] or "draw" for c in calls if c["kind"] == "game_over"), "-") for calls in both
        ]
        counted = sum(truth["kind"] == "round_over" for truth, _ in outcome.found)
        rounds = sum(truth["kind"] == "round_over" for truth in outcome.game.truth)
        rows.append(
            [outcome.game.settings.seed, f"{outcome.game.seconds / 60:.1f}", share(counted, rounds), *winners]
        )
    print_table(["Seed", "Minutes", "Rounds counted right", "Winner", "Winner called"], rows)


def print_lid(outcomes: list[Outcome]) -> None:
    rows = []
    for tilt in sorted({outcome.game.settings.tilt for outcome in outcomes}):
        group = [outcome for outcome in outcomes if outcome.game.settings.tilt == tilt]
        warned = sum(bool(outcome.advice - {"no-table"}) for outcome in group)
        rows.append([f"{tilt:g}", *summary(total(group)), warned])
    print_table(["Tilt", *SUMMARY, "Warned before play"], rows)


def main(arguments: list[str] | None = None) -> None:
    parser = benchmark_parser("games", __doc__)
    parser.add_argument("suite", nargs="?", choices=SUITES, default="honest")
    args = parser.parse_args(arguments)
    forced, games = SUITES[args.suite]
    outcomes = []
    for seed in args.seeds or range(games):
        try:
            settings = Settings.varied(seed, **forced(seed) | dict(args.set))
        except BadInput as error:
            parser.error(str(error))
        outcome = referee(RenderedGame(settings, args.art), args.keep, not args.review)
        outcomes.append(outcome)
        tally = outcome.tally
        print(f"seed {seed}: plays {summary(tally)[1]}, false calls {tally['extra fouls']}", flush=True)
        if args.verbose:
            print("  " + ", ".join(name for name, has in list(FEATURES.items())[1:] if has(settings)))
            print(*outcome.mistakes(), sep="\n", flush=True)
    print_features(outcomes, FEATURES if args.suite == "honest" else {"all": FEATURES["all"]})
    print_slaps(outcomes)
    if report := {
        "fouls": print_fouls,
        "neighbours": print_fouls,
        "whole": print_winners,
        "lid": print_lid,
    }.get(args.suite):
        report(outcomes)


if __name__ == "__main__":
    main()
