"""A player is a name, in any letter case. The library's games are all that remembers them."""

from collections.abc import Iterable
from contextlib import suppress

from cardref.saved.library import Library
from cardref.saved.results import PlayedGame
from cardref.saved.rows import NotFound
from cardref.settings import Settings, player_key, rename_in_remembered
from referee.errors import BadInput, quoted

# Seats that nobody named, and the sample game's players.
NOBODY = frozenset({"", "a", "b", "player a", "player b"})


def pairing(settings: Settings) -> frozenset[str]:
    """Who played, wherever they sat."""
    return frozenset(map(player_key, settings.names.values()))


def known_players(games: Iterable[PlayedGame]) -> dict[str, str]:
    """Each player's name as it was first spelt, by its key."""
    names: dict[str, str] = {}
    for game in sorted(games, key=lambda game: game.info.id):
        for name in game.info.settings.names.values():
            names.setdefault(player_key(name), name)
    return {key: names[key] for key in sorted(names.keys() - NOBODY)}


def rename_player(library: Library, old: str, new: str, *, merge: bool = False) -> None:
    """In every game. Giving another player's name makes the two one, and needs `merge`."""
    games = library.results()
    known, old_key, new_key = known_players(games), player_key(old), player_key(new)
    if old_key not in known:
        raise NotFound(f"there is no player called {quoted(old)}")
    if new_key in NOBODY:
        raise BadInput(f"{quoted(new)} stands for an unnamed seat: choose another name")
    if new_key != old_key and new_key in known:
        new = known[new_key]
        if not merge:
            raise BadInput(f"there is already a player called {quoted(new)}: merge the two instead")
        if met := [game.info for game in games if pairing(game.info.settings) == {old_key, new_key}]:
            raise BadInput(f"{known[old_key]} played {new} in {quoted(met[0].title)}, so they are two people")
    theirs = [game.info.id for game in games if old_key in pairing(game.info.settings)]
    library.rewrite_settings(theirs, lambda settings: settings.with_player_renamed(old, new))
    # The games have the new name already, and a full disk is reported there.
    with suppress(OSError):
        rename_in_remembered(old, new)
