"""Referees a video into a saved game, finding out first which game it shows if nobody said."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from cardref import pipeline
from cardref.choosing import (
    GAME,
    PLAYERS_RULE,
    GameCheck,
    Recogniser,
    also_assuming,
    calls_made,
    game_by_play,
    settle_game,
    with_more_players,
)
from cardref.formatting import clock
from cardref.pipeline import Pipeline, Watcher
from cardref.reviews.dating import filmed_at
from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame
from cardref.settings import Settings, one_line, remembered_settings
from referee.errors import BadInput
from referee.games import find_game
from vision.media.frames import Frame
from vision.media.video import Video

MAX_TITLE_LENGTH = 120
# Phones film at up to 960 frames a second, and play that at 30.
SLOWEST = 32

#: Is given the share that is done, or None if the length is unknown. It may raise to stop the work.
Progress = Callable[[float | None], None]


class WrongGame(BadInput):
    """The video plainly shows one of `games`, and not the one that was chosen."""

    def __init__(self, video: str, chosen: str, games: Sequence[str]) -> None:
        *others, last = (find_game(name).title for name in games)
        shown = f"{', '.join(others)} or {last}" if others else last
        super().__init__(f"{video} shows {shown}, not {find_game(chosen).title}, so no call was kept")
        self.games = tuple(games)


@dataclass(frozen=True)
class Reading:
    """How to read a video."""

    end: float | None = None
    weights: Path | None = None
    as_live: bool = False
    #: The house rules that people gave, for whichever game is recognised.
    rules: Mapping[str, str] = field(default_factory=dict)


def title_of(file_name: str) -> str:
    return one_line(Path(file_name).stem)[:MAX_TITLE_LENGTH] or "Untitled game"


def open_video(path: Path | Sequence[Path], slowed: float | None = None) -> Video:
    """Errors call it by its path. With no `slowed`, the file's own tag says whether it is slow motion."""
    check_slowed(slowed)
    return Video(path, str(path) if isinstance(path, Path) else None, slowed)


def check_slowed(slowed: float | None) -> None:
    if slowed is not None and not 1 <= slowed <= SLOWEST:
        raise BadInput(f"slow motion must be slowed from 1 to {SLOWEST} times")


def played_before(library: Library) -> Iterator[Settings | None]:
    """The newest first."""
    unreviewed = set(library.queued())
    yield from (info.settings for info in library.games() if info.id not in unreviewed)
    yield remembered_settings()


def review_video(
    game: SavedGame,
    video: Video,
    reading: Reading,
    progress: Progress = lambda share: None,
    history: Iterable[Settings | None] = (),
) -> None:
    """As `review`, but the table tells what nobody said: which game it is, and how many play."""
    wanted, history = game.settings, list(history)

    def watcher() -> Watcher:
        return pipeline.table_watcher(game.settings, reading.weights, reading.as_live)

    is_chosen = GAME not in wanted.assumed
    if is_chosen and (PLAYERS_RULE in reading.rules or PLAYERS_RULE not in wanted.rules):
        review(game, video, watcher(), progress, reading.end)
        return
    scout = watcher().without_game()
    with closing(scout.frames_of(video, game.info.start, reading.end)) as frames:
        games, t = _recognised(frames, scout, progress)
    players = scout.players_in_view

    if is_chosen:
        game.start_over(with_more_players(wanted, players))
        review(game, video, watcher(), progress, reading.end)
        return

    def review_as(shown: Sequence[str]) -> None:
        settled = settle_game(shown, wanted, history, reading.rules, players)
        # The last game that was saved may have been played at another table.
        unseen = settle_game(shown, wanted, (), reading.rules, players).assumed
        game.start_over(also_assuming(unseen, settled))
        if reading.as_live and shown:
            game.update(end=t)  # a live table would show nothing before that
        review(game, video, watcher(), progress, reading.end)
        if calls_made(settled, game.log) <= calls_made(game.settings, game.log):
            game.update(settings=game.settings.changed(assumed=settled.assumed))

    try:
        review_as(games)
    except WrongGame as wrong:
        review_as(wrong.games)


def _recognised(frames: Iterable[Frame], scout: Watcher, progress: Progress) -> tuple[tuple[str, ...], float]:
    """The first games that the table plainly shows, and when it did."""
    recogniser, t = Recogniser(), 0.0
    for frame in frames:
        scout.update(frame)
        progress(None)
        if games := recogniser.see(t := frame.t, scout.games_in_view):
            return games, t
    scout.finish()
    return scout.games_in_view, t


def review(
    game: SavedGame,
    video: Video,
    watcher: Watcher,
    progress: Progress = lambda share: None,
    end: float | None = None,
) -> None:
    """Referees from the game's start until `end`. Raises BadInput if that part holds no such game."""
    start, settings = game.info.start, game.settings
    last = min((t for t in (end, video.duration) if t is not None), default=None)
    parts = tuple(path.absolute() for path in video.paths[1:])
    game.update(slowed=video.slowed, parts=parts, played=filmed_at(video))
    steps, check = Pipeline(game, watcher), GameCheck(settings.game)
    frame = None
    try:
        with closing(watcher.frames_of(video, start, end)) as frames:
            for frame in frames:
                steps.step(frame)
                check.see(frame.t, watcher.games_in_view)
                if check.is_certain:
                    break
                progress(min((frame.t - start) / (last - start), 1) if last and last > start else None)
        if frame is None:
            length = f": it lasts {clock(video.duration)}" if video.duration else ""
            raise BadInput(f"{video.name} has no frames from {clock(start)}{length}")
        steps.flush()
        check.see_at_last(watcher.games_in_view)
    finally:
        # Even if the review is stopped, nothing is kept of a game that was not played.
        if check.other:
            game.start_over()
    game.update(finished=True)
    if not (check.other or watcher.found_game):
        raise BadInput(_not_found(video, settings, watcher))
    if other := check.other or game_by_play(settings, game.log, steps.log_as):
        game.start_over()
        game.update(finished=True)
        raise WrongGame(video.name, settings.game, other)
    stopped_early = end is not None and end < (video.duration or float("inf")) and not video.warnings
    rest = [f"The video after {clock(frame.t)} was not reviewed"] if stopped_early else []
    game.update(warnings=(*video.warnings, *rest))


def _not_found(video: Video, settings: Settings, watcher: Watcher) -> str:
    is_guess = GAME in settings.assumed
    what = "no game" if is_guess else f"no game of {find_game(settings.game).title}"
    advice = [each.message for each in watcher.view.advice if not (is_guess and each.topic == "no-table")]
    cause = f". {advice[0].rstrip('.')}" if advice else ""
    return f"{what} was found in {video.name}{cause}. `cardref doctor` on the file shows what is seen"
