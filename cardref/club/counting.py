"""A game counts once, however often it was reviewed, uploaded or imported."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from cardref.saved.results import PlayedGame
from cardref.saved.roster import named_seats


def versions_of(games: Iterable[PlayedGame]) -> list[list[PlayedGame]]:
    """For each game that was played, the saved games that tell of it. The first of them counts."""
    by_identity: defaultdict[str, list[PlayedGame]] = defaultdict(list)
    for game in sorted(games, key=_worth, reverse=True):
        by_identity[game.info.identity].append(game)
    distinct: list[list[PlayedGame]] = []
    # One video may hold several games. Each is claimed by its best review, so a vague one joins no two.
    claims: defaultdict[str, list[tuple[PlayedGame, list[PlayedGame]]]] = defaultdict(list)
    for versions in by_identity.values():
        filmed = {game.info.footage: game for game in reversed(versions) if game.info.footage}
        rivals = (
            theirs
            for footage, game in filmed.items()
            for other, theirs in claims[footage]
            if _overlap(game, other)
        )
        if same := next(rivals, None):
            same += versions
            continue
        distinct.append(versions)
        for footage, game in filmed.items():
            claims[footage].append((game, versions))
    return distinct


def counted_as(games: Iterable[PlayedGame]) -> dict[int, int]:
    """For each saved game that does not count, the one that counts in its place."""
    return {other.info.id: best.info.id for best, *others in versions_of(games) for other in others}


def counted_once(games: Iterable[PlayedGame]) -> list[PlayedGame]:
    """In the order of play. Each keeps the date that it was first saved with, and so its place in a match."""
    counted = []
    for versions in versions_of(games):
        best, first = versions[0], min(versions, key=lambda game: game.info.id).info
        dated = replace(best, info=best.info.model_copy(update={"played": first.played}))
        counted.append((first.played, first.id, dated))
    return [game for *_, game in sorted(counted)]


def _worth(game: PlayedGame) -> tuple[int, ...]:
    """What people declared or corrected comes before anything that a later review says."""
    result, provenance, named = game.result, game.provenance, len(named_seats(game.info.settings.names))
    return (
        result.is_declared,
        provenance.is_corrected,
        result.is_over,
        named,
        provenance.is_changed,
        game.info.id,
    )


def _overlap(one: PlayedGame, other: PlayedGame) -> bool:
    (start, end), (other_start, other_end) = one.provenance.span, other.provenance.span
    return start <= other_end and other_start <= end
