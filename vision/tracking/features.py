"""What a hypothesis is scored on. Its score is the sum of each feature's value times a fitted weight."""

from collections.abc import Mapping
from enum import StrEnum, auto

from referee.games import GAMES
from referee.rulebook import ActionKind
from vision.table.showings import Shown


class Look(StrEnum):
    """How a pile's showing looked. These say how likely it is to mean nothing."""

    ANY = auto()
    YOUNG = auto()  # it has only just appeared
    GLIMPSED = auto()  # it was gone within a few frames
    BRIEF = auto()
    LET_GO = auto()
    LONG_FREE = auto()
    CLEAR = auto()  # no fingertips have been near it
    STILL = auto()
    WITHDRAWN = auto()  # it was taken off again, and fingertips had stayed by it
    LONG_HELD = auto()  # it has shown for a while, and always under fingers
    HELD_AND_GONE = auto()
    ONE_CORNER = auto()
    UNREAD = auto()
    AGAIN = auto()  # that card has been on the pile for some time
    FIRST = auto()  # nothing lay there before
    PLAIN = auto()  # a new card, surely read, that has lain long in the open
    PLAIN_AGAIN = auto()  # or an old one
    ON_A_FACE = auto()  # another card showed there before
    FLOWN = auto()  # the card was seen on its way


class Feature(StrEnum):
    # A showing that changes nothing.
    HOVERING = auto()  # it is a card that is in the air, or missing from its pile
    STALE = auto()  # it is a card that lies, or has lately lain, in that pile
    NO_PILE_THERE = auto()
    HELD_ASIDE = auto()  # it has long been in the fingers, away from the centre
    SURPLUS = auto()  # what all these add up to above 0, or a flicker would count for whoever expects it
    BACK_ON_A_HEAP = auto()
    GATHERING = auto()  # a round has just ended
    GATHERED_IS_BACK = auto()  # the heap whose taking ended it lies in the centre again
    PLAY_GOES_ON = auto()  # or a new card plainly does
    IDLE_CHANGE = auto()  # no round is in play, and yet a face plainly comes or goes
    IDLE_CARD = auto()  # it is no card of a deal
    SAME_AGAIN = auto()
    # Names.
    NAME = auto()  # the logarithm of the chance that the reading gives it
    UNNAMED = auto()
    UNNAMED_THOUGH_READ = auto()
    UNNAMED_THOUGH_SURE = auto()
    RENAMED = auto()  # it left its pile under another name
    DUPLICATE = auto()  # the one deck has it elsewhere
    LANDS_AGAIN = auto()  # its track has been on this pile for some time
    TWIN = auto()  # the other deck's is on show, or in the air
    # Where a card comes from.
    FROM_AIR = auto()
    FROM_TOP = auto()
    FROM_CENTRE = auto()  # though the card under it was not seen to show
    FROM_BACK = auto()  # turned and played in one movement
    FROM_HIDDEN = auto()
    FROM_BURIED = auto()
    SOURCE_STILL_SHOWS = auto()
    SOURCE_UNTOUCHED = auto()
    HIDDEN_AFTER_FETCHING = auto()  # the hand has just been at a pile on show
    SPIT_FROM_FAN = auto()
    SPIT_VIA_CENTRE = auto()  # the hand fetched it from backs in line with the centre
    SPIT_FROM_NOWHERE = auto()  # a later spit, with no such visit
    PLAY_VIA_CENTRE = auto()
    TO_HIDDEN = auto()
    TO_HIDDEN_UNBIDDEN = auto()  # it had been fairly laid
    PUT_BACK = auto()
    # Whose it is. Each is the logarithm of how much less likely that player is than the likeliest, going by:
    ARM_SEAT = auto()  # how the hands at the pile point
    PATH_SEAT = auto()  # where they set out from
    LIFT_SEAT = auto()  # those at the pile that it left
    PACK_SEAT = auto()  # in a ring, the pack that they had been at
    HABIT_SEAT = auto()  # how each player's arm has pointed before
    SLAP_HABIT_SEAT = auto()
    ARRIVING_SEAT = auto()  # those that came just as the card did
    FLIGHT_SEAT = auto()  # where the card was just before
    FAN_SEAT = auto()  # where it had been held
    ANOTHERS_HAND = auto()  # one hand alone came, and plainly not from that seat
    NO_HAND = auto()
    FROM_NOWHERE = auto()  # nor was the card seen on its way
    # Where it lands.
    OFF_PLACE = auto()
    OTHER_PILE = auto()
    NEW_PLACE = auto()
    OFF_LINE = auto()  # a new pile's distance from its row, or from the centre line
    OFF_CENTRE = auto()  # with no rows to go by, from the middle of the picture
    FAR_OUT = auto()  # and from the nearest other place in play
    ROW_UNSEEN = auto()  # it would be a pile too many, but so many of the others do not show
    SLID = auto()
    SLID_FAR = auto()
    SLID_OFF_A_BACK = auto()  # something still shows where the pile lay
    SLID_ON_A_PILE = auto()
    # When.
    HASTY_SPIT = auto()
    SPIT_IN_THE_FLOW = auto()  # just after a play, where a spit card and a wrong card look alike
    PLAY_AFTER_PAUSE = auto()  # where a spit card may come from the same hand
    HASTY_TURN = auto()
    ANSWER_DELAY = auto()
    ANSWER_ON_SPIT = auto()
    RETIMED = auto()
    RETIMED_THOUGH_SEEN = auto()
    FOUL_AT_THE_END = auto()  # with a card, when only a slap or a taking was awaited
    ON_ANOTHERS_PILE = auto()
    FOUL_IN_FINGERS = auto()  # the card was not seen to be let go
    FOUL_BY_FINGERS = auto()  # fingertips have stayed at its edge
    FOUL_IN_RING = auto()  # where it may have been a neighbour's card
    TWO_FOULS = auto()  # it is another's card, and would be a foul even for its owner
    DUE = auto()  # the rules awaited this
    AWAITING_ANSWER = auto()
    AWAITING_SLAP = auto()
    AWAITING_TAKE = auto()
    AWAITING_TAKE_BACK = auto()
    ALOFT = auto()  # a card stays in the air
    # What is uncovered.
    LIFTED = auto()
    LIFTED_TWO = auto()
    LIFTED_BACK = auto()
    LIFTED_UNTOUCHED = auto()
    LIFTED_FROM_CENTRE = auto()
    LIFTED_FAIR = auto()  # from the centre, where it had every right to stay
    LIFTED_AT_ONCE = auto()  # the hand had never left it there
    TURNED = auto()
    TURNED_AT_ONCE = auto()  # before the card above it was seen to go
    SURPRISE_BACK = auto()
    TAKEN_UNSLAPPED = auto()  # though a slap was due
    RAISED = auto()  # a whole pile
    # Hands.
    HAND_LOOK = auto()  # the hand model's log odds that it does this
    GENTLE_SLAP = auto()  # what that look lacks: on a pile that may be slapped, any empty hand counts
    SLAP_AGAIN = auto()  # by a player whose hand has just come down
    FOUL_SLAP_AGAIN = auto()
    SLAP_UNAWAITED = auto()  # it would be fair, for all that is known, but nothing called for it
    SLAP_IN_RACE = auto()
    SLAP_ON_ERRAND = auto()  # that hand is due there anyway, as to lay a card or take one back
    SLAP_IN_CROWD = auto()  # a foul, by a hand that met another where both may have brought cards
    SLAP_FOUL_IN_RACE = auto()  # a foul, though others have raced for the pile too
    SLAP_TOO_QUICK = auto()
    SLAP_AS_IT_LAYS = auto()  # the hand that laid the card, and then left
    SLAP_STAYS_DOWN = auto()  # or stayed, on a pile that may be slapped
    TWO_HANDS = auto()  # both of the player's have been busy at piles
    TWO_HANDS_AT_ONCE = auto()
    # Hidden actions.
    UNSEEN_FROM_AIR = auto()
    UNSEEN_FROM_TOP = auto()
    UNSEEN_UNKNOWN = auto()
    UNSEEN_TWIN = auto()
    UNSEEN_TWIN_TOSSED = auto()  # with no hand on the pile to suggest it
    UNSEEN_LIFT = auto()  # of a card that was to go back
    UNSEEN_SLAP = auto()
    UNSEEN_GATHER = auto()
    UNSEEN_VISIT = auto()  # the player's hand was there
    UNSEEN_LAYING = auto()  # how much a hand there looked as if it laid a card
    UNSEEN_TIME = auto()  # how long the pile was out of sight
    MISTAKEN_TURN = auto()
    MISREAD_TOP = auto()
    MISREAD_WEAK_TOP = auto()
    # Losing and finding the thread.
    LOST_CARD = auto()
    RESYNC = auto()
    RESYNC_AFTER_GAP = auto()
    NAMED_LATE = auto()
    FOUND_LATE = auto()
    FOUND_MUCH_LATER = auto()
    FOUND_AFTER_FLIGHT = auto()
    OPENED = auto()
    OPENED_BARE = auto()
    BARE_THOUGH_FACES = auto()
    DEALT_THOUGH_PLAYED = auto()  # a card is held in the centre
    JOINED = auto()
    JOINED_LATE = auto()
    JOINED_AFTER_THE_END = auto()  # the cards of the last round may simply lie there
    MISFIT = auto()  # of the rows
    NOT_APART = auto()
    OFF_MIDDLE = auto()
    DEALT_CARD = auto()
    JOINED_CARD = auto()
    STRAY_CARD = auto()
    UNREAD_PILE = auto()  # it may be a box, or a sheet of paper
    FAINT_PILE = auto()  # with no row round it, it may be the end of a fan
    TOUCHED_PILE = auto()  # it may be a card in a hand
    KNOWN_CARDS = auto()  # the share that lay there before the break
    ABANDONED = auto()


def look_feature(shown: Shown, look: Look) -> str:
    return f"{shown} {look}"


FOULS = frozenset(foul for game in GAMES.values() for foul in game.fouls)
#: Every feature. What the rules make of an action is one too, and so is each foul.
VOCABULARY: tuple[str, ...] = (
    *Feature,
    *(look_feature(shown, look) for shown in Shown for look in Look),
    *ActionKind,
    *sorted(FOULS),
)

Weights = Mapping[str, float]
