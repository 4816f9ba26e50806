"""Whether what a pile shows is really lying on the table, and is not held, passing over or misread."""

from vision.classifier import Measures
from vision.fitted import classifiers
from vision.table.showings import Showing, Shown

# No sight is surer than this, either way.
LEAST_DOUBT = 0.002
# People do what no lesson shows, so two bounds hold whatever the classifier says. A face that the fingers
# have never left is in this much doubt, however steady the hand.
HELD_DOUBT = 0.04
# And a new face is in no more than the first, once no hand has been near it for the second, on a pile that
# has lain by itself for the third. Those are seconds.
CLEAR_DOUBT, CLEAR_SECONDS, ALONE_SECONDS = 0.005, 0.4, 1.0


def measures(showing: Showing) -> Measures:
    seen, past, now = showing.seconds_seen, showing.past, showing.sums
    watched, lived = max(now.seconds, 1e-3), max(past.seconds, 1e-3)
    return {
        "back": showing.shown is Shown.BACK,
        "bare": showing.shown is Shown.BARE,
        "glimpsed": seen / 0.15,
        "seen": seen / 0.6,
        "long seen": seen / 2,
        "let go": showing.seconds_free / 0.1,
        "free": showing.seconds_free / 0.6,
        "clear": showing.seconds_clear / 0.3,
        "still": showing.seconds_still / 0.2,
        "long still": showing.seconds_still / 1,
        "one corner": showing.corners > 0,
        "two corners": showing.corners > 1,
        "read": showing.chance,
        "plainly read": max(10 * showing.chance - 9, 0),
        "again": showing.is_again,
        "first": showing.is_first,
        "on a face": showing.covers_a_face,
        "flown": showing.was_flown,
        "hidden before": (showing.since - showing.after) / 0.5,
        "over": showing.is_over,
        "withdrawn": showing.is_withdrawn,
        "off its pile": showing.offset / 0.6,
        "larger": showing.growth / 0.06,
        "by the edge": max(1 - showing.margin / 1.2, 0),
        "outlined": now.outlined / watched,
        "whole face": now.face / watched,
        "under an arm": now.covered / watched * 2,
        "beside an arm": now.attended / watched,
        "other indices": now.indices / watched / 4,
        "moving": now.moves / watched / 5,
        "pile's age": past.seconds / 4,
        "pile alone": (past.seconds - past.attended) / 1,
        "pile beside an arm": past.attended / lived,
        "pile's other indices": past.indices / lived / 4,
        "pile moving": past.moves / lived / 5,
    }


def chance_lying(showing: Showing) -> float:
    chance = classifiers()["showings"].chances(measures(showing))[True]
    if showing.shown is Shown.FACE and not showing.is_again:
        if not showing.seconds_free:
            chance = min(chance, 1 - HELD_DOUBT)
        elif _is_in_the_open(showing):
            chance = max(chance, 1 - CLEAR_DOUBT)
    return min(max(chance, LEAST_DOUBT), 1 - LEAST_DOUBT)


def _is_in_the_open(showing: Showing) -> bool:
    is_whole = showing.corners > 1 or showing.sums.outlined > CLEAR_SECONDS
    is_alone = showing.past.seconds - showing.past.attended > ALONE_SECONDS
    return showing.card is not None and is_whole and is_alone and showing.seconds_clear > CLEAR_SECONDS
