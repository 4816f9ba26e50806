"""No foul is called that the search has not held to be one."""

from referee.games.spit import SPIT
from referee.judging import judge_log
from referee.record import read_record
from vision.tracking.hypothesis import Act, terms_of
from vision.tracking.vouching import Voucher

RECORD = read_record("""game spit
0 deal A 5H 9C 9D 2S QD
0 deal B 3C JS 7H 7S KC
1 move A 4H spit C2
1.1 move B AD spit C1
3 move A 9C A2 C2
""")
EVENTS = {event.id: event for event in RECORD.events}


def kinds(called):
    told = Voucher(terms_of(SPIT, None)).vouched(EVENTS, called)
    return [str(verdict.kind) for verdict in judge_log("spit", {}, told.values()).verdicts if verdict.rule]


def test_a_foul_that_only_the_referee_finds_is_unsure():
    assert kinds([]) == ["unsure"]


def test_a_foul_that_the_search_has_called_stands():
    assert kinds([Act(("move",), 3, 1, RECORD.events[-1], is_foul=True)]) == ["illegal"]
