"""Which card a face is: one that is new to a story, or one that it already holds."""

import math
from collections.abc import Iterator

from referee.cards import Card
from vision.table.sights import Sight
from vision.tracking.costs import DEAREST, NEW_CARD
from vision.tracking.moment import Moment, novelty
from vision.tracking.story import Piece, Story

# With two decks, a card that has shown once is this much less likely than others to come again.
TWIN = math.log(4)
SECOND_LOOK = 1.0


def new_piece(moment: Moment, story: Story, card: Card | None, sight: Sight | None, token: str) -> Piece:
    """A card shows its face for the first time. The story pays for which card it is."""
    if card:
        story.cost += (
            novelty(sight) if sight and card is sight.card and id(card) not in story.shown else NEW_CARD
        )
        if moment.terms.layout.decks == 1:
            moment.pay(story, "new card", "already shown" if id(card) in story.shown else "not yet shown")
            story.cost += 2 * TWIN * any(pile and pile[-1].card is card for pile in story.piles)
        elif id(card) in story.shown:
            story.cost += TWIN
        story.shown |= {id(card)}
    elif sight:
        moment.pay(story, "new face", "unread")
    if card and sight:
        moment.pay(story, "new face", "read")
        moment.pay_reading(story, sight, card)
    return Piece(card, True, False, None, token, sight, None, moment.doubt(sight) if sight else 0.0)


def recognised(moment: Moment, story: Story, piece: Piece, sight: Sight) -> Iterator[tuple[Story, Piece]]:
    """This card gives the sight. If they disagree, either reading may be the wrong one."""
    read = sight.card
    if piece.card and story.cost + moment.misreading(sight, piece.card)[0] <= moment.limit:
        after = story.fork()
        moment.pay_reading(after, sight, piece.card)
        doubt = moment.doubt(sight) if read is piece.card else 0.0
        if doubt:  # a second look in another place is worth a little, as its faults are much the same
            plainer = sight if doubt > piece.doubt else piece.sight
            piece = piece._replace(sight=plainer, doubt=min(max(doubt, piece.doubt + SECOND_LOOK), DEAREST))
        yield after, piece
    elif piece.card is None and read is None:
        yield story.fork(), piece
    # A card that has been judged in the centre keeps its name, or its verdicts would no longer hold.
    if read and read is not piece.card and (piece.card is None or (piece.sight and not piece.landing)):
        cost = moment.misreading(piece.sight, read)[0] if piece.card and piece.sight else NEW_CARD
        if story.cost + cost <= moment.limit and story.chapter:
            after = story.fork(cost)
            if moment.terms.layout.decks == 1:
                moment.pay(after, "new card", "already shown" if id(read) in story.shown else "not yet shown")
            after.shown = after.shown - {id(piece.card)} | {id(read)}
            after.chapter = story.chapter._replace(renamed=(*story.chapter.renamed, (piece.token, read)))
            yield after, piece._replace(card=read, sight=sight, doubt=moment.doubt(sight))


def mismatch(moment: Moment, piece: Piece, sight: Sight) -> float:
    """The least that it can cost for this to be that card."""
    if piece.card is None or sight.card is None:
        return 0.0
    renaming = moment.misreading(piece.sight, sight.card)[0] if piece.sight else math.inf
    return min(moment.misreading(sight, piece.card)[0], renaming)
