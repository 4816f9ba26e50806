"""A table's choices. Each game keeps its own, and the last live table's are remembered."""

import unicodedata
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from cardref.home import data_folder, replace_file
from referee.cards import PLAYERS, Player
from referee.errors import BadInput
from referee.games import find_game, find_rule
from referee.verdicts import Foul, Kind

MAX_NAME_LENGTH = 40
# A smaller part of the picture is a slip of the mouse.
MIN_CROP = 0.1

Fraction = Annotated[float, Field(ge=0, le=1)]


def one_line(text: str) -> str:
    """Without control characters, which could rewrite a terminal."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text).split())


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

    @model_validator(mode="before")
    @classmethod
    def _complete_rules(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("rules", {}), dict):
            return data
        game = find_game(str(data.get("game", "spit")))
        return data | {"game": game.name, "rules": game.rules(data.get("rules"))}

    @field_validator("names")
    @classmethod
    def _name_both(cls, names: dict[Player, str]) -> dict[Player, str]:
        return {player: names.get(player) or player.value for player in PLAYERS}

    @model_validator(mode="after")
    def _check_crop(self) -> Self:
        if self.crop and min(self.crop[2] - self.crop[0], self.crop[3] - self.crop[1]) < MIN_CROP:
            raise ValueError("the crop must keep at least a tenth of the picture each way")
        return self

    @property
    def waived(self) -> tuple[Foul, ...]:
        return tuple(find_rule(name) for name in self.silenced if name not in tuple(Kind))

    def with_camera(self, camera: str | None) -> "Settings":
        """A crop belongs to the camera whose picture it was drawn on."""
        return self.changed(camera=camera, crop=self.crop if camera == self.camera else None)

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


def remembered_settings() -> Settings | None:
    """None before the first setup, and if the file cannot be used: the page then asks again."""
    try:
        text = (data_folder() / "settings.json").read_text(encoding="utf-8-sig")
        return _Remembered.model_validate_json(text).settings
    except (OSError, UnicodeError, ValidationError):
        return None


def remember_settings(settings: Settings) -> None:
    text = _Remembered(settings=settings).model_dump_json(indent=2)
    replace_file(data_folder() / "settings.json", text.encode())
