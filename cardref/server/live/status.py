"""How the live table is doing, apart from the game itself."""

from typing import Literal

from pydantic import Field

from cardref.live.live_table import LiveTable
from cardref.server.access import Role
from cardref.shapes import Shape, VerdictJson
from referee.games import find_game
from vision.media.feed import State

TOO_SLOW = (
    "This computer cannot keep up, so it looks less often and may miss a quick play. "
    "Close other programs, or use a smaller picture."
)


class Resumable(Shape):
    id: int
    title: str


class Status(Shape):
    type: Literal["status"] = "status"
    game: int
    source: str
    is_file: bool
    is_sample: bool = Field(description="Whether the file is the bundled sample game.")
    state: State
    problems: tuple[str, ...] = Field(description="What is wrong, and what to do about it.")
    size: tuple[int, int] | None
    rate: int | None = Field(description="Frames a second, as counted.")
    paused: bool
    muted: bool
    no_game: bool = Field(default=False, description="Whether the cards are only shown, and not refereed.")
    recording: bool
    resumable: Resumable | None = Field(description="A game that was left unfinished.")
    needs_setup: bool = Field(description="Whether this computer has yet to be asked how its table plays.")
    recognises: bool = Field(default=False, description="Whether the game is whichever the table shows.")
    other_games: dict[str, str] = Field(
        default={}, description="The names and titles of games that the table shows in place of this one."
    )
    race: VerdictJson | None = Field(default=None, description="With no game, the last race of hands.")
    role: Role = Field(default=Role.OWNER, description="What this page's token is for.")
    speaker: bool = Field(default=False, description="Whether this page is the one that makes sound.")


def status_of(table: LiveTable, muted: bool, needs_setup: bool) -> Status:
    feed, sitting = table.feed.status, table.sitting
    slowness = TOO_SLOW if table.feed.is_struggling and not table.ended else None
    return Status(
        game=sitting.game.id,
        source=table.feed.source.name,
        is_file=table.is_playback,
        is_sample=table.is_sample,
        # The last frames are still being judged when the feed ends.
        state=State.LIVE if feed.state is State.ENDED and not table.ended else feed.state,
        problems=tuple(filter(None, (feed.message, sitting.trouble, sitting.recorder_trouble, slowness))),
        size=feed.size,
        rate=feed.rate,
        paused=table.paused,
        muted=muted,
        no_game=sitting.no_game,
        recording=sitting.is_recording,
        resumable=Resumable.model_validate(table.resumable) if table.resumable else None,
        needs_setup=needs_setup,
        race=VerdictJson.model_validate(race[0].to_json()) if (race := sitting.race) else None,
        recognises=table.recognises,
        other_games={name: find_game(name).title for name in sitting.gate.other},
    )
