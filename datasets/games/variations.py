"""Everything that varies from one rendered game to the next."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from datasets.chance import log_uniform, pick
from referee.errors import BadInput

SPIT, MALICE = "spit", "spite-and-malice"
SPEED, SLAPPING = "speed", ("ratscrew", "slapjack", "snap")
CARD_FOULS = {
    SPIT: (
        "rank", "before-spit", "unequal-stack", "no-stacking", "sixth-stockpile", "one-at-a-time",
        "must-play", "buried-card", "opponents-pile", "no-take-back",
    ),
    MALICE: (
        "rank", "out-of-turn", "too-many-stacks", "payoff-to-side", "side-to-side", "buried-card",
        "opponents-pile", "no-take-back",
    ),
    SPEED: ("rank",),
    **dict.fromkeys(SLAPPING, ("false-slap",)),
}  # fmt: skip
HAND_FOULS = ("early-slap", "not-your-choice", "two-hands", "handled-pile")
# "swung-in" opens as the camera is swung on to the bare table, "dealing" with it at rest there, and "dealt"
# just after the deal. The other two join late.
Start = Literal["swung-in", "dealing", "dealt", "mid-round", "last-cards"]
SlapShape = Literal["palm", "spread", "fingertips"]
Fans = Literal["hidden", "face-up", "tilted-away"]
SEATS = "ABDEFG"


@dataclass(frozen=True)
class Settings:
    """One game. The defaults are honest, tidy play under a still camera. Lengths are card heights."""

    seed: int = 0
    game: str = SPIT

    # The play. A share is the chance that a player takes each opening.
    rounds: int = 1  # of Spit, unless the game is won sooner
    players: int = 2  # up to six, in the slapping games
    cards: tuple[int, ...] = ()  # what each player starts with, unless the deck is dealt round
    finish: str = "choice"
    payoff: int = 4
    pace: float = 0.7  # 0.5 is a beginner, 1 a good player and 1.5 a quick one
    handicap: float = 1.0  # B's pace as a share of A's
    bursts: float = 0.0  # share: a card is on its way before the last has landed, and follows it in 0.3 s
    races: float = 0.0  # share: a late card, which then goes back
    covering: float = 0.0  # share: playing on a card before it can be seen
    hovering: float = 0.0  # share: holding a card over a pile and not playing it
    between_piles: float = 0.0  # share: a card that lands towards the other pile
    stacking: float = 0.3  # share: stacking equal ranks
    fidgeting: float = 0.0  # share: a hand that rests, passes over or straightens a pile
    stray_cards: float = 0.0  # share of turns in which a player's hand of cards shows
    fouls: tuple[str, ...] = ()  # each is made once a round or game, where the cards allow
    fouls_stand: bool = False
    slap_margin: float | None = None  # seconds; None when only one hand comes down
    slaps_apart: bool = False  # on different piles

    # Habits.
    restlessness: float = 0.0  # how far the fingers wander, all the time
    lingering: float = 0.0  # seconds for which the fingers stay on a card that they lay in the centre
    staying_in_centre: float = 0.0  # share: the hand then waits there
    waiting_over_row: float = 0.0  # share: the hand waits over its own row, and wanders there
    edge_grip: float = 0.0  # share: a card is held by its very edge
    tossing: float = 0.0  # share: a card is let go short of the centre, and slides
    nudging: float = 0.0  # share: taking a card shifts the pile under it
    pushing_aside: float = 0.0  # share: a pile of the row is pushed to a new place
    squaring: float = 0.0  # share: a heap is squared up
    feints: float = 0.0  # share: a card is jabbed at a pile and whipped back; or a slap stops short
    turn_and_play: float = 0.0  # share: a stockpile card that fits is turned on its way to the centre
    dealt_face_down: bool = False  # the stockpiles' tops are turned up after the deal
    slap_seconds: float | None = None  # how long a slap stays down; None for about a second
    slap_shape: SlapShape = "palm"
    slap_drags: bool = False  # the winning hand pulls its pile away
    slap_from_last_card: bool = False  # the hand that lays the last card stays there, and presses flat
    heads: float = 0.0  # times a minute that each player leans over their row
    elbows: float = 0.0  # times a minute that each player's elbow comes over it

    # The table.
    spacing: float = 1.0
    untidiness: float = 1.0
    dealt_from_right: tuple[bool, bool] = (False, False)
    fanned: bool = False  # stockpiles or side stacks
    fans: Fans = "hidden"  # the cards in hand, in Speed and in Spite and Malice
    crowding: float = 0.0  # at 0 three or more players spread round the table, and at 1 their shoulders touch
    spit_cards_held: bool = False
    held_in_view: bool = False  # held spit cards are in the picture, and wander with the hand
    left_handed: tuple[bool, ...] = (False, False)  # this and the skin tones repeat round the table
    hands_back: float = 1.8  # how far behind its row an idle hand lies
    skin_tones: tuple[float, ...] = (0.2, 0.7)  # 0 is light and 1 dark
    clutter: int = 0

    # The camera.
    size: tuple[int, int] = (1280, 720)
    fps: float = 30
    start: Start = "dealt"
    seconds: float | None = None  # stop recording early
    side_by_side: bool = False  # the players sit left and right
    tilt: float = 0.0  # degrees from overhead
    side_tilt: float = 0.0  # degrees towards the picture's right: the camera stands beside the table
    roll: float = 0.0  # degrees
    mirrored: bool = False
    brightness: float = 0.92
    light_changes: bool = False
    auto_exposure: float = 0.0  # the share by which the picture brightens as an arm reaches the centre
    knocks: int = 0
    shake: float = 0.0  # as a share of the picture's height
    noise: float = 2.0  # grey levels
    shutter: float = 1 / 100  # seconds

    def __post_init__(self) -> None:
        if self.game not in CARD_FOULS:
            raise BadInput(f"no game is called {self.game}: choose from {', '.join(CARD_FOULS)}")
        known = CARD_FOULS[self.game] + (HAND_FOULS if self.game == SPIT else ())
        if unknown := [foul for foul in self.fouls if foul not in known]:
            raise BadInput(f"{self.game} has no foul called {unknown[0]}: choose from {', '.join(known)}")
        checks = {
            "seed must not be negative": self.seed >= 0,
            "finish must be choice or race": self.finish in ("choice", "race"),
            f"start must be one of {', '.join(get_args(Start))}": self.start in get_args(Start),
            f"fans must be one of {', '.join(get_args(Fans))}": self.fans in get_args(Fans),
            "players must be 2, or up to 6 in a slapping game": (
                2 <= self.players <= (len(SEATS) if self.game in SLAPPING else 2)
            ),
            "cards must be a count for each player, which make 52": (
                not self.cards
                or (len(self.cards) == self.players and sum(self.cards) == 52 and min(self.cards) > 0)
            ),
            "left_handed and skin_tones need a value": bool(self.left_handed and self.skin_tones),
            "crowding must be from 0 to 1": 0 <= self.crowding <= 1,
            "payoff must be from 1 to 47": 1 <= self.payoff <= 47,
            "tilt must be from 0 to 75 degrees": 0 <= self.tilt <= 75,
            "side_tilt must be from -50 to 50 degrees": abs(self.side_tilt) <= 50,
            "auto_exposure must be from -0.4 to 0.4": abs(self.auto_exposure) <= 0.4,
            "slap_seconds must be at least 0.05": self.slap_seconds is None or self.slap_seconds >= 0.05,
            f"slap_shape must be one of {', '.join(get_args(SlapShape))}": (
                self.slap_shape in get_args(SlapShape)
            ),
            "pushing_aside, squaring and feints must be from 0 to 0.5": all(
                0 <= share <= 0.5 for share in (self.pushing_aside, self.squaring, self.feints)
            ),
            "heads and elbows must be from 0 to 20": all(0 <= n <= 20 for n in (self.heads, self.elbows)),
            "size must be even and at least 64": all(n >= 64 and n % 2 == 0 for n in self.size),
            "rounds, pace, handicap and fps must be above 0": (
                min(self.rounds, self.pace, self.handicap, self.fps) > 0
            ),
            "not-your-choice and handled-pile need finish=choice": (
                self.finish == "choice" or not {"not-your-choice", "handled-pile"} & set(self.fouls)
            ),
            "two-hands needs the spit cards on the table": not (
                self.spit_cards_held and "two-hands" in self.fouls
            ),
        }
        for message, holds in checks.items():
            if not holds:
                raise BadInput(message)

    @property
    def brisk(self) -> bool:
        return self.bursts > 0

    @property
    def dealt(self) -> tuple[int, ...]:
        """What each player starts with, where the whole deck is shared out."""
        return self.cards or tuple(len(range(seat, 52, self.players)) for seat in range(self.players))

    @property
    def rules(self) -> dict[str, str]:
        """The house rules that the players keep."""
        if self.game == MALICE:
            return {"payoff": str(self.payoff)}
        if self.game != SPIT:
            return {"players": str(self.players)} if self.players > 2 else {}
        return {"finish": self.finish} | ({"stacking": "off"} if "no-stacking" in self.fouls else {})

    @classmethod
    def varied(cls, seed: int, *, brisk: bool | None = None, **forced: Any) -> "Settings":
        """Honest play on some sensible table. Forcing one setting leaves the others as the seed drew them.

        Half of the seeds are as quick and tidy as practised players are, unless `brisk` says which.
        """
        rng = np.random.default_rng([abs(seed), 0])
        fouls = set(forced.get("fouls", ()))

        def sometimes(chance: float) -> bool:
            return bool(rng.random() < chance)

        drawn = cls(
            seed=seed,
            finish="race" if sometimes(0.5) and not fouls & {"not-your-choice", "handled-pile"} else "choice",
            pace=rng.uniform(0.5, 1),
            handicap=rng.uniform(0.8, 1.2),
            races=pick(rng, (0, 0.5, 0.9)),
            covering=pick(rng, (0, 0, 0.5)),
            hovering=pick(rng, (0, 0.06, 0.12)),
            between_piles=pick(rng, (0, 0, 0.12)),
            stacking=pick(rng, (0, 0.3, 0.8)),
            fidgeting=pick(rng, (0, 0.05, 0.1)),
            stray_cards=pick(rng, (0, 0.4)),
            slap_margin=log_uniform(rng, 0.04, 0.3),
            slaps_apart=sometimes(0.15),
            spacing=rng.uniform(0.92, 1.2),
            untidiness=rng.uniform(0.5, 1.6),
            dealt_from_right=(sometimes(0.25), sometimes(0.25)),
            fanned=sometimes(0.35),
            spit_cards_held=sometimes(0.4) and "two-hands" not in fouls,
            left_handed=(sometimes(0.15), sometimes(0.15)),
            hands_back=rng.uniform(0.7, 2.2),
            skin_tones=(rng.random(), rng.random()),
            clutter=pick(rng, (0, 0, 1, 2)),
            start=pick(rng, get_args(Start)[:2] + ("dealt",) * 4 + ("mid-round",)),
            side_by_side=sometimes(0.3),
            tilt=pick(rng, (0, 1, 1)) * rng.uniform(0, 45),
            roll=rng.normal(0, 3),
            mirrored=sometimes(0.15),
            brightness=rng.uniform(0.55, 1),
            light_changes=sometimes(0.2),
            knocks=int(sometimes(0.2)),
            shake=sometimes(0.1) * rng.uniform(0.004, 0.012),
            noise=rng.uniform(1, 4),
            shutter=log_uniform(rng, 1 / 200, 1 / 50),
            waiting_over_row=sometimes(0.45) * rng.uniform(0.4, 1),
            edge_grip=sometimes(0.5) * rng.uniform(0.3, 1),
            tossing=sometimes(0.45) * rng.uniform(0.2, 0.9),
            nudging=sometimes(0.5) * rng.uniform(0.1, 0.7),
            pushing_aside=sometimes(0.35) * rng.uniform(0.02, 0.08),
            squaring=sometimes(0.35) * rng.uniform(0.02, 0.08),
            feints=sometimes(0.35) * rng.uniform(0.02, 0.08),
            turn_and_play=sometimes(0.35) * rng.uniform(0.3, 1),
            dealt_face_down=sometimes(0.4),
            slap_seconds=log_uniform(rng, 0.1, 1.3),
            slap_shape=pick(rng, ("palm", "palm", "spread", "fingertips")),
            slap_drags=sometimes(0.4),
            slap_from_last_card=sometimes(0.2),
            heads=sometimes(0.2) * rng.uniform(0.5, 2),
            elbows=sometimes(0.2) * rng.uniform(0.5, 2),
            held_in_view=sometimes(0.65),
            auto_exposure=sometimes(0.35) * pick(rng, (-1, 1)) * rng.uniform(0.04, 0.15),
        )
        if sometimes(0.25) and drawn.tilt < 20 and "tilt" not in forced:
            drawn = replace(drawn, side_tilt=pick(rng, (-1, 1)) * rng.uniform(12, 35))
        players = pick(rng, (2, 2, 3, 4, 5, 6))
        more: dict[str, Any] = {
            "players": players if forced.get("game") in SLAPPING and "cards" not in forced else 2,
            "crowding": pick(rng, (0, 1, rng.random())),
            "left_handed": (*drawn.left_handed, *(sometimes(0.15) for _ in range(4))),
            "skin_tones": (*drawn.skin_tones, *rng.random(4).tolist()),
            "fans": pick(rng, ("hidden", "hidden", "face-up", "tilted-away")),
        }
        drawn_brisk = sometimes(0.5)
        if drawn_brisk if brisk is None else brisk:
            more |= _brisk(rng, drawn)
        return replace(drawn, **more | forced)


def _brisk(rng: np.random.Generator, gentle: Settings) -> dict[str, Any]:
    """A card flies for 0.2 s, and lands within about 5 mm and 3 degrees of the last on most tables."""
    tidy = rng.random() < 0.75
    return {
        "pace": rng.uniform(1.2, 1.7),
        "bursts": rng.uniform(0.4, 0.9),
        "restlessness": rng.uniform(0.02, 0.06),
        "lingering": rng.uniform(0.08, 0.18),
        "staying_in_centre": rng.uniform(0.1, 0.5),
        "edge_grip": rng.uniform(0.5, 1),
        "hovering": gentle.hovering / 3,
        "fidgeting": gentle.fidgeting / 3,
        "fans": pick(rng, ("face-up", "face-up", "tilted-away")),
        "side_by_side": gentle.side_by_side or bool(rng.random() < 0.15),
    } | ({"untidiness": rng.uniform(0.2, 0.45), "tossing": 0.0, "between_piles": 0.0} if tidy else {})
