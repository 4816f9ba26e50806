"""A table's choices. Each game keeps its own, and each camera's table remembers its last."""

import hashlib
import re
import unicodedata
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from cardref.home import data_folder, replace_file
from referee.cards import Player
from referee.errors import BadInput, quoted
from referee.games import find_game, find_rule
from referee.verdicts import Foul, Kind

MAX_NAME_LENGTH = 40
LONGEST_MATCH = 99
# In these a card shows its face only once it is in play. Any other game may have fans.
OPEN_GAMES = ("spit", "ratscrew", "slapjack", "snap")
# A smaller part of the picture is a slip of the mouse.
MIN_CROP = 0.1
# Fillers and variation selectors, which draw nothing although they are not format characters.
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)

Fraction = Annotated[float, Field(ge=0, le=1)]


def one_line(text: str) -> str:
    """Without control characters, which could rewrite a terminal."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text).split())


def player_key(name: str) -> str:
    """The same for every way of typing one name: in any case, accents composed or not, and whatever
    invisible characters came with it."""
    visible = "".join(c for c in _INVISIBLE.sub("", name) if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", one_line(visible)).casefold())


def _call_named(name: str) -> Kind | Foul:
    return Kind(name) if name in tuple(Kind) else find_rule(name)


CallName = Annotated[str, AfterValidator(_call_named)]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(one_line)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    game: str = "spit"
    rules: dict[str, str] = Field(default={}, description="House rules. Those left out take their defaults.")
    names: dict[Player, Name] = Field(default={}, validate_default=True)
    swap_sides: bool = Field(default=False, description="Player A sits at the top, or the right.")
    seats: dict[Player, tuple[Fraction, Fraction]] = Field(
        default={},
        description="Where each player sits, as fractions of the picture's width and height. "
        "Unless every player has a seat here, they are found from where the packs lie.",
    )
    crop: tuple[Fraction, Fraction, Fraction, Fraction] | None = Field(
        default=None, description="The table's part of the picture: left, top, right, bottom, as fractions."
    )
    camera: str | None = Field(default=None, max_length=200, description='A number, a name or "browser".')
    deck: str | None = Field(default=None, max_length=1000, description="A deck that was taught.")
    silenced: tuple[CallName, ...] = Field(
        default=(), description="Calls that are not made, and rules that are waived."
    )
    stop_on_foul: bool = False
    hints: bool = False
    countdown: bool = False
    best_of: int = Field(
        default=1, ge=1, le=LONGEST_MATCH, description="The games in a match: an odd number."
    )
    scoring: Literal["games", "cards"] = Field(
        default="games", description="With `cards`, a win scores the pay-off cards that the loser has left."
    )
    assumed: tuple[str, ...] = Field(
        default=(), description='What nobody chose: "game", and the names of house rules.'
    )

    @model_validator(mode="before")
    @classmethod
    def _complete_rules(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("rules", {}), dict):
            return data
        game = find_game(str(data.get("game", "spit")))
        rules = game.rules(data.get("rules"))
        return (
            data | {"game": game.name, "rules": rules} | ({} if "payoff" in rules else {"scoring": "games"})
        )

    @field_validator("best_of")
    @classmethod
    def _check_odd(cls, games: int) -> int:
        if games % 2 == 0:
            raise ValueError(f"a match is the best of an odd number of games, not {games}")
        return games

    @field_validator("names")
    @classmethod
    def _name_everyone(cls, names: dict[Player, str], so_far: ValidationInfo) -> dict[Player, str]:
        players = find_game(so_far.data.get("game", "spit")).layout(so_far.data.get("rules")).players
        return {
            player: names[player] if player_key(names.get(player, "")) else player.value for player in players
        }

    @field_validator("seats")
    @classmethod
    def _seat_all_or_none(cls, seats: dict[Player, object], so_far: ValidationInfo) -> dict[Player, object]:
        return seats if seats.keys() == so_far.data.get("names", {}).keys() else {}

    @model_validator(mode="after")
    def _check_crop(self) -> Self:
        if self.crop and min(self.crop[2] - self.crop[0], self.crop[3] - self.crop[1]) < MIN_CROP:
            raise ValueError("the crop must keep at least a tenth of the picture each way")
        return self

    @property
    def players(self) -> tuple[Player, ...]:
        """The seats in play, clockwise."""
        return tuple(self.names)

    @property
    def has_secret_hands(self) -> bool:
        return self.game not in OPEN_GAMES

    @property
    def rules_to_follow(self) -> dict[str, str]:
        """For the tracker, which explains a forbidden slap away. On a guess, every hand must be heard."""
        is_guess = "finish" in self.rules and {"game", "finish"} & set(self.assumed)
        return self.rules | {"finish": "race"} if is_guess else self.rules

    @property
    def waived(self) -> tuple[Foul, ...]:
        return tuple(find_rule(name) for name in self.silenced if name not in tuple(Kind))

    def check_players(self) -> None:
        """Asked of names as they are typed. A saved game opens whatever its names are."""
        for one, other in combinations(self.names.values(), 2):
            if player_key(one) == player_key(other):
                where = "on both sides: give two" if len(self.names) == 2 else "in two seats: give"
                raise BadInput(f"{quoted(one)} cannot sit {where} different names")

    def with_names(self, *names: str | None) -> "Settings":
        """In the order of the seats."""
        if len(names) > len(self.players):
            raise BadInput(f"there are {len(names)} names for {len(self.players)} players")
        named = self.changed(
            names={seat: name or "" for seat, name in zip(self.players, names, strict=False)}
        )
        named.check_players()
        return named

    def with_player_renamed(self, old: str, new: str) -> "Settings":
        names = self.names.items()
        return self.changed(names={seat: new if player_key(n) == player_key(old) else n for seat, n in names})

    def with_camera(self, camera: str | None) -> "Settings":
        """A crop and seats belong to the camera whose picture they were drawn on."""
        return self if camera == self.camera else self.changed(camera=camera, crop=None, seats={})

    def changed(self, **choices: object) -> "Settings":
        """A checked copy with other choices."""
        try:
            return Settings.model_validate(self.model_dump() | choices)
        except ValidationError as error:
            raise BadInput(first_problem(error.errors())) from None


def first_problem(errors: Any) -> str:
    """One line from pydantic's list of errors."""
    error = errors[0]
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    place = ".".join(str(part) for part in error["loc"] if part not in ("body", "query", "path"))
    return one_line(f"{place}: {error['msg']}" if place else error["msg"])


class _Remembered(BaseModel):
    version: int = 1
    settings: Settings


def remembered_settings(camera: str | None = None) -> Settings | None:
    """Those of the table under `camera`, or else of the last table that was set up.

    None before the first setup, and if the file cannot be used: the page then asks again.
    """
    return (_read(_table_file(camera)) if camera else None) or _read(_last_file())


def remember_settings(settings: Settings, camera: str | None = None) -> None:
    """The seats are left out, since people sit elsewhere another day."""
    settings = settings.changed(seats={}, assumed=())
    _write(_last_file(), settings)
    if camera:
        _write(_table_file(camera), settings)


def rename_in_remembered(old: str, new: str) -> None:
    for path in (_last_file(), *data_folder("tables").glob("*.json")):
        if settings := _read(path):
            _write(path, settings.with_player_renamed(old, new))


def _last_file() -> Path:
    return data_folder() / "settings.json"


def _table_file(camera: str) -> Path:
    # A camera's name or address is seldom fit to be a file's.
    digest = hashlib.sha256(camera.casefold().encode(errors="replace")).hexdigest()
    return data_folder("tables") / f"{digest[:16]}.json"


def _read(path: Path) -> Settings | None:
    try:
        return _Remembered.model_validate_json(path.read_text(encoding="utf-8-sig")).settings
    except (OSError, UnicodeError, ValidationError):
        return None


def _write(path: Path, settings: Settings) -> None:
    replace_file(path, _Remembered(settings=settings).model_dump_json(indent=2).encode())
