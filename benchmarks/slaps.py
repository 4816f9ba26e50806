"""Measures the referee on composited slap races, or on the four fouls that are made with the hands."""

from collections import Counter
from collections.abc import Callable
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.scoring import Call, Outcome, benchmark_parser, print_table, share
from benchmarks.watching import referee
from datasets.games import HAND_FOULS, RenderedGame, Settings
from referee.errors import BadInput

MARGINS_MS = (0, 8), (8, 17), (17, 33), (33, 67), (67, 150), (150, 300)
FRAME_RATES = 30, 60, 30, 60, 120
TONES = "light", "medium", "dark"


def race(seed: int) -> dict[str, Any]:
    low, high = MARGINS_MS[seed % len(MARGINS_MS)]
    return {
        "finish": "race",
        "start": "last-cards",
        "slap_margin": np.random.default_rng(seed).uniform(low, high) / 1000,
        "fps": FRAME_RATES[seed % len(FRAME_RATES)],
    }


def foul(seed: int) -> dict[str, Any]:
    """From the deal, because a referee that joined late cannot be sure who went out."""
    return {"fouls": HAND_FOULS, "start": "dealt"}


def decision(outcome: Outcome) -> tuple[str, Call | None]:
    """Whether the first hand down was named: right, undecided, wrong or unseen. Also the call."""
    t, first = outcome.game.slaps[0]
    call = next((call for call in outcome.calls if call["kind"] == "slap" and abs(call["t"] - t) < 0.6), None)
    if call is None:
        return "unseen", None
    return "undecided" if call["player"] is None else "right" if call["player"] == first else "wrong", call


def margin_ms(outcome: Outcome) -> float:
    return 1000 * (outcome.game.settings.slap_margin or 0)


def margin_band(outcome: Outcome) -> str:
    low, high = next((band for band in MARGINS_MS if margin_ms(outcome) < band[1]), MARGINS_MS[-1])
    return f"{low} to {high} ms"


def frames_apart(outcome: Outcome) -> str:
    return "a frame or more" if margin_ms(outcome) * outcome.game.settings.fps >= 1000 else "under a frame"


def winners_tone(outcome: Outcome) -> str:
    tone = outcome.game.settings.skin_tones[outcome.game.slaps[0][1] == "B"]
    return TONES[min(int(tone * len(TONES)), len(TONES) - 1)]


def print_races(title: str, outcomes: list[Outcome], label: Callable[[Outcome], str]) -> None:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(label(outcome), []).append(outcome)
    rows = []
    for name, group in groups.items():
        decisions = [decision(outcome) for outcome in group]
        count = Counter(fate for fate, _ in decisions)
        errors = [
            abs(call["margin_ms"] - margin_ms(outcome))
            for outcome, (fate, call) in zip(group, decisions, strict=True)
            if fate == "right" and call and "margin_ms" in call
        ]
        fates = (count[fate] for fate in ("right", "undecided", "wrong", "unseen"))
        rows.append([name, len(group), *fates, f"{mean(errors):.0f} ms" if errors else "-"])
    print_table([title, "Slaps", "Right", "Undecided", "Wrong", "Unseen", "Mean margin error"], rows)


def main(arguments: list[str] | None = None) -> None:
    parser = benchmark_parser("slaps", __doc__)
    parser.add_argument("suite", nargs="?", choices=("races", "fouls"), default="races")
    args = parser.parse_args(arguments)
    forced, games = (race, 210) if args.suite == "races" else (foul, 20)
    outcomes = []
    for seed in args.seeds or range(games):
        try:
            settings = Settings.varied(seed, **forced(seed) | dict(args.set))
        except BadInput as error:
            parser.error(str(error))
        outcome = referee(RenderedGame(settings, args.art), args.keep, not args.review)
        outcomes.append(outcome)
        if args.suite == "races" and outcome.game.slaps:
            fate = decision(outcome)[0]
            print(f"seed {seed}: {margin_ms(outcome):.0f} ms at {settings.fps:g} fps, {fate}", flush=True)
        else:
            print(f"seed {seed}: {outcome.tally['found fouls']} fouls found", flush=True)
        if args.verbose:
            print(*outcome.mistakes(), sep="\n", flush=True)
    tally: Counter[str] = sum((outcome.tally for outcome in outcomes), Counter())
    if args.suite == "races":
        races = [outcome for outcome in outcomes if outcome.game.slaps]
        print_races("Margin", sorted(races, key=margin_ms), margin_band)
        print_races("Margin in frames", sorted(races, key=frames_apart), frames_apart)
        print_races("Winner's skin", sorted(races, key=lambda o: TONES.index(winners_tone(o))), winners_tone)
        by_rate = sorted(races, key=lambda outcome: outcome.game.settings.fps)
        print_races("Frame rate", by_rate, lambda outcome: f"{outcome.game.settings.fps:g} fps")
    else:
        rows = []
        for kind in HAND_FOULS:
            found, missed, extra = (tally[f"{fate} {kind}"] for fate in ("found", "missed", "extra"))
            rows.append([kind, share(found, found + missed), extra])
        print_table(["Foul", "Found", "False calls"], rows)
    print(f"\nFalse calls of any kind: {tally['extra fouls']}")


if __name__ == "__main__":
    main()
