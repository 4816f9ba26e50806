"""The standings as a spreadsheet."""

from statistics import median

from cardref.club.standings import Standings
from cardref.exports.documents import csv_text

COUNTS = ("name", "rating", "rating_doubt", "won", "drawn", "lost", "matches_won", "matches_lost")


def standings_csv(standings: Standings) -> str:
    """A row for each player, and last a column for each opponent, with the games won against them."""
    opponents = [f"won against {player.name}" for player in standings.players]
    rows = []
    for place, player in enumerate(standings.players, 1):
        reactions = [each.reaction for each in player.form if each.reaction]
        rows.append(
            {
                "place": place,
                **player.model_dump(include=set(COUNTS)),
                "fastest_slap_s": player.fastest_slap,
                "reaction_s": round(median(reactions), 2) if reactions else None,
                **{f"won against {met.opponent}": met.won for met in player.head_to_head},
            }
        )
    return csv_text(["place", *COUNTS, "fastest_slap_s", "reaction_s", *opponents], rows)
