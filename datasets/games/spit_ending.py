"""How a round of Spit ends: the slaps, and the fouls that may come before them."""

from datasets.games.laid_cards import LaidPile
from datasets.games.spit_table import SpitTable, cards_left
from datasets.games.stage import Seat


def end_round(table: SpitTable, last_play: tuple[LaidPile, float]) -> dict[Seat, list[LaidPile]]:
    """Gives the centre piles that each player takes. `last_play` is where and when the last card landed."""
    settings, rng = table.settings, table.rng
    out, other = sorted(table.seats, key=cards_left)
    racing = cards_left(out) == cards_left(other) or settings.finish == "race"
    if len(table.in_use) == 1 and not racing:
        return {out: [], other: table.in_use}
    chosen = min(table.in_use, key=lambda pile: len(pile.pieces))
    # A stall takes a while to notice; a last card does not.
    contact = table.free_at + rng.uniform(0.35, 0.8) + (1.5 if cards_left(out) else 0)
    spoiled, laid_at = {"not-your-choice", "handled-pile"} & set(settings.fouls), None
    if settings.slap_from_last_card and not cards_left(out) and not spoiled:
        chosen, laid_at = last_play
        contact = max(laid_at + rng.uniform(0.12, 0.3), other.free_at + (0.3 if racing else 0))
    elif racing:
        out, other = (out, other) if table.chance(0.5 / settings.handicap**2) else (other, out)
    else:
        contact = _spoil_the_choice(table, out, other, chosen, contact)
    left = next((pile for pile in table.in_use if pile is not chosen), chosen)
    margin = settings.slap_margin if racing else None
    # In the end game the first hand down is rid of the pile.
    drags, apart = settings.slap_drags and left is not chosen, settings.slaps_apart
    stay = first_stay = settings.slap_seconds or rng.uniform(0.7, 1.1)
    if margin is not None and settings.slap_seconds is None:
        first_stay += margin + 0.15
    elif margin is not None and drags and not apart:
        first_stay = max(stay, margin + 0.03)  # so that the second hand lands on cards
    out.hand.slap(chosen, contact, first_stay, drags=drags, laid_at=laid_at)
    table.note(contact, f"slap {out.player} {chosen.name}")
    if margin is not None:
        pile = left if apart else chosen
        other.hand.slap(pile, contact + margin, stay, drags=drags and apart)
        table.note(contact + margin, f"slap {other.player} {pile.name}")
    return {out: [chosen] if chosen is not left else [], other: [left]}


def _spoil_the_choice(table: SpitTable, out: Seat, other: Seat, pile: LaidPile, contact: float) -> float:
    """Makes the fouls that come before the slap, and gives the time of the slap after them."""
    if "not-your-choice" in table.settings.fouls:
        other.hand.slap(pile, contact, table.settings.slap_seconds or table.rng.uniform(0.5, 0.9))
        table.note(contact, f"slap {other.player} {pile.name}")
        contact = table.free_at + table.rng.uniform(1, 1.6)
    if "handled-pile" in table.settings.fouls:
        table.note(out.hand.leaf_through(pile, contact), f"handle {out.player} {pile.name}")
        contact = table.free_at + table.rng.uniform(1, 1.6)
    return contact
