"""What a hypothesis is scored on. Its score is the sum of each feature's value times a fitted weight."""

from collections.abc import Mapping
from enum import StrEnum, auto

from referee.games import GAMES
from referee.rulebook import ActionKind


class Feature(StrEnum):
    # A showing that changes nothing. Each is multiplied by how convincing the showing is.
    IGNORED_FACE = auto()
    IGNORED_ALOFT = auto()  # it is a card that is in the air, or missing from its pile
    IGNORED_STALE = auto()  # it is a card that lies in that pile
    IGNORED_UNREAD = auto()
    IGNORED_ASIDE = auto()  # no pile could lie there
    IGNORED_BACK = auto()
    IGNORED_BARE = auto()
    IGNORED_PLAIN = auto()  # it has lain in the open
    GATHERING = auto()  # a round has just ended
    GATHERED_IS_BACK = auto()  # the heap whose taking ended it lies in the centre again
    PLAY_GOES_ON = auto()  # or a new card plainly does
    IDLE_CHANGE = auto()  # no round is in play, and yet a face plainly comes or goes
    IDLE_CARD = auto()  # it is no card of a deal
    # One that is taken at its word.
    BELIEVED = auto()  # by how doubtful it is
    LEFTOVER = auto()  # though it is of the pile that was just cleared away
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
    FROM_BURIED = auto()
    BURIED_SEEN_THERE = auto()  # that pile is where the card was last seen
    SOURCE_STILL_SHOWS = auto()
    SOURCE_UNTOUCHED = auto()
    SOURCE_FETCHED = auto()  # how much a hand there looked as if it took a card
    HIDDEN_AFTER_FETCHING = auto()  # the hand has just been at a pile on show
    SPIT_FROM_FAN = auto()
    SPIT_VIA_CENTRE = auto()  # the hand fetched it from backs in line with the centre
    SPIT_FROM_NOWHERE = auto()  # a later spit, with no such visit
    PLAY_VIA_CENTRE = auto()
    TO_HIDDEN = auto()
    TO_HIDDEN_UNBIDDEN = auto()  # it had been fairly laid
    # Whose it is. Each is the logarithm of how much less likely that player is than the likeliest, going by:
    ARRIVING_SEAT = auto()  # how the hands point that came with the card
    PATH_SEAT = auto()  # where they set out from
    LIFT_SEAT = auto()  # how those point at the pile that it left
    HABIT_SEAT = auto()  # how each player's arm has pointed before
    SLAP_HABIT_SEAT = auto()
    SLAP_HAND_SEAT = auto()  # whose card that very hand laid last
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
    FOUL_IN_DOUBT = auto()  # by how faintly the card was seen to lie there
    FOUL_IN_FINGERS = auto()  # they have not been seen to leave it
    FOUL_IN_RING = auto()  # where it may have been a neighbour's card
    FROM_ANOTHERS_PILE = auto()
    TWO_FOULS = auto()  # it is another's card, and would be a foul even for its owner
    DUE = auto()  # the rules awaited this
    AWAITING_ANSWER = auto()
    ALOFT = auto()  # a card stays in the air
    # What is uncovered.
    LIFTED = auto()
    LIFTED_TWO = auto()
    LIFTED_BACK = auto()
    LIFTED_UNTOUCHED = auto()
    LIFTED_FAIR = auto()  # from the centre, where it had every right to stay
    LIFTED_AT_ONCE = auto()  # the hand had never left it there
    TURNED = auto()
    TURNED_AT_ONCE = auto()  # before the card above it was seen to go
    SURPRISE_BACK = auto()
    TAKEN_UNSLAPPED = auto()  # though a slap was due
    RAISED = auto()  # a whole pile
    RAISED_OFF_BACKS = auto()  # a back that looks like the table would look the same
    # Hands.
    HAND_LOOK = auto()  # the hand model's log odds that it does this
    GENTLE_SLAP = auto()  # what that look lacks: on a pile that may be slapped, any empty hand counts
    SLAP_AGAIN = auto()  # by a player whose hand has just come down
    FOUL_SLAP_AGAIN = auto()
    SLAP_UNAWAITED = auto()  # it would be fair, for all that is known, but nothing called for it
    SLAP_UNTIMED = auto()  # the frames show no such hand coming down
    SLAP_IN_RACE = auto()
    SLAP_ON_ERRAND = auto()  # that hand is due there anyway, as to lay a card or take one back
    SLAP_IN_CROWD = auto()  # a foul, by a hand that met another where both may have brought cards
    SLAP_FOUL_IN_RACE = auto()  # a foul, though others have raced for the pile too
    SLAP_TOO_QUICK = auto()
    SLAP_AS_IT_LAYS = auto()  # the hand that laid the card, and then left
    SLAP_STAYS_DOWN = auto()  # or stayed, on a pile that may be slapped
    PENALTY_PAID = auto()  # after a false slap, that player brings a card from a pack, and no face shows
    TWO_HANDS = auto()  # both of the player's have been laying cards
    TWO_HANDS_FETCHED = auto()
    TWO_HANDS_AT_ONCE = auto()
    # Hidden actions.
    UNSEEN_FROM_AIR = auto()
    UNSEEN_FROM_TOP = auto()
    UNSEEN_UNKNOWN = auto()
    UNSEEN_TWIN = auto()
    UNSEEN_TWIN_TOSSED = auto()  # with no hand on the pile to suggest it
    UNSEEN_LIFT = auto()  # of a card that was to go back
    UNSEEN_GATHER = auto()
    UNSEEN_TOGETHER = auto()  # it came down with the card that hides it
    UNSEEN_THOUGH_SHOWN = auto()  # the old top card still showed after that
    UNSEEN_VISIT = auto()  # the player's hand was there
    UNSEEN_LAYING = auto()  # how much a hand there looked as if it laid a card
    UNSEEN_TIME = auto()  # how long the pile was out of sight
    UNSEEN_IN_THE_OPEN = auto()  # nothing is known to have hidden that pile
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
    HELD_PILE = auto()  # it may be a card in a hand
    KNOWN_CARDS = auto()  # the share that lay there before the break
    ABANDONED = auto()
    STRAINED = auto()  # that round has lately had much to explain away


FOULS = frozenset(foul for game in GAMES.values() for foul in game.fouls)
#: Every feature. What the rules make of an action is one too, and so is each foul.
VOCABULARY: tuple[str, ...] = (
    *Feature,
    *ActionKind,
    *sorted(FOULS),
)

Weights = Mapping[str, float]
