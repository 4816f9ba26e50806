"""Renaming and merging players, and taking that back."""

from collections.abc import Iterable
from contextlib import suppress

from cardref.saved.library import Library
from cardref.saved.results import PlayedGame
from cardref.saved.roster import Member, Roster, named_seats
from cardref.saved.rows import NotFound
from cardref.settings import player_key, rename_in_remembered
from referee.cards import SEATS
from referee.errors import BadInput, quoted


def known_players(games: Iterable[PlayedGame]) -> dict[str, str]:
    """Each player's name as it was first spelt, by its key."""
    names: dict[str, str] = {}
    for game in sorted(games, key=lambda game: game.info.id):
        for seat, key in named_seats(game.info.settings.names).items():
            names.setdefault(key, game.info.settings.names[seat])
    return dict(sorted(names.items()))


def rename_player(library: Library, old: str, new: str, *, merge: bool = False) -> None:
    """In every game. Giving another player's name makes the two one, and needs `merge`."""
    if len(named_seats(dict.fromkeys(SEATS, new))) < len(SEATS):
        raise BadInput(f"{quoted(new)} stands for an unnamed seat: choose another name")

    def change(roster: Roster) -> Member:
        member, other = roster.called(old), roster.called(new)
        if member is None or not (games := roster.games_of(member)):
            raise NotFound(f"there is no player called {quoted(old)}")
        is_taken = other and other != member and player_key(other.name) == player_key(new)
        if not (other and is_taken and (theirs := roster.games_of(other))):
            if new != member.name:
                roster.rename(member, new)
            return Member(member.id, new)
        if not merge:
            raise BadInput(f"there is already a player called {quoted(other.name)}: merge the two instead")
        if met := games & theirs:
            title = quoted(library.open(min(met)).info.title)
            raise BadInput(f"{member.name} played {other.name} in {title}, so they are two people")
        roster.merge(member, other)
        return other

    library.change_roster(change)
    with library.roster() as roster:
        present = roster.called(new)
    _rename_at_tables(old, present.name if present else new)


def undo_renaming(library: Library, renaming_id: int) -> None:
    """Each game goes back to the name that it was saved under."""
    with library.roster() as roster:
        undone = [each for each in roster.renamings() if each.id == renaming_id and not each.merged]
    library.change_roster(lambda roster: roster.undo(renaming_id))
    for each in undone:
        _rename_at_tables(each.new, each.old)


def _rename_at_tables(old: str, new: str) -> None:
    # The games have the new name already, and a full disk is reported there.
    with suppress(OSError):
        rename_in_remembered(old, new)
