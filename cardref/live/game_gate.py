"""Holds a live game to what its table shows, so that nothing is made up about another game."""

from collections.abc import Mapping, Sequence

from cardref.choosing import GAME, Recogniser, settle_game
from cardref.live.unfinished import played_file
from cardref.saved.library import Library
from cardref.settings import Settings, remembered_settings
from referee.events import Event
from vision.view import News


class GameGate:
    """Keeps a watcher's news from the game while the table plainly shows another."""

    def __init__(self, game: str, shown: tuple[str, ...] = ()) -> None:
        #: The games that the table last showed steadily.
        self.shown = shown
        #: Whether it has shown this one in play, after which the gate stays open.
        self.is_proven = False
        self._game = game
        self._recogniser = Recogniser()
        self._told: dict[str, Event] = {}
        self._kept_back = News()

    @property
    def other(self) -> tuple[str, ...]:
        """The games that the table shows in place of this one."""
        return () if self._game in self.shown else self.shown

    def vet(self, t: float, games: Sequence[str], has_play: bool, news: News) -> News:
        """Until there `has_play`, the cards may be left over from the last game, or half dealt."""
        if self.is_proven:
            return news
        # A frame later than it is shown, so that the table can first count its players.
        was_shown = self._game in self.shown
        self.shown = self._recogniser.see(t, games) or self.shown
        if self.other:
            told, self._told = self._told, {}
            self._kept_back = News(tuple(told.values())) + self._kept_back + news
            return News(retracted=tuple(told))
        self.is_proven = has_play and was_shown
        news, self._kept_back = self._kept_back + news, News()
        for event_id in news.retracted:
            self._told.pop(event_id, None)
        self._told |= {event.id: event for event in news.events}
        return news

    def change_watcher(self) -> None:
        """The last one's events are no longer ours to take back."""
        self._told, self._kept_back = {}, News()


def as_recognised(
    games: Sequence[str],
    settings: Settings,
    history: Sequence[Settings],
    rules: Mapping[str, str],
    players: int,
) -> Settings:
    """`settings` for one of the `games` in view. Another number of players brings its last names along."""
    settled = settle_game(games, settings, history, rules, players)
    if len(settled.players) == len(settings.players):
        return settled
    alike = (each for each in history if (each.game, each.players) == (settled.game, settled.players))
    return settled.changed(names=next(alike, settled).names)


def played_before(library: Library, table: str, camera: str | None) -> list[Settings]:
    """What this table was last set up for, then the games that were played under its camera."""
    games = sorted(library.games(), key=lambda info: info.created, reverse=True)
    under_camera = (
        info.settings
        for info in games
        if info.live and info.settings.camera == camera and not played_file(library, info)
    )
    return [each for each in (remembered_settings(table), *under_camera) if each]


def without_guess(settings: Settings) -> Settings:
    return settings.changed(assumed=[name for name in settings.assumed if name != GAME])
