import pytest

from tests.tracking.pretend import Pretend, dealt
from vision.tracking.beam import close_beliefs
from vision.tracking.costs import LOST
from vision.tracking.moment import Moment
from vision.tracking.openings import gathered
from vision.tracking.story import Act, Chapter, Deed, Story


def test_losing_the_piles_cannot_undo_acts_that_are_closed():
    leader = Story(chapter=Chapter(1, 0.0, None, False, (), ()))
    for t in (1.0, 10.0, 20.0, 30.0):
        leader.tell(Act(Deed.MOVE, str(t), t))
    *_, first = leader.acts()
    lost = Story(cost=3.0, told=first, ended_at=2.0)
    close_beliefs([leader, lost], before=22.0)
    assert [act.t for act in lost.acts()] == [20.0, 10.0, 1.0]
    assert 20.0 < lost.ended_at < 30.0


def test_a_closed_act_keeps_its_card_but_nothing_that_the_camera_saw():
    table = dealt().spit("4H", "AD").slap("A", "C1").wait(10)
    slap, *moves, _ = table.tracker.story.acts()
    assert slap.stop.arm_maps == []
    assert [(str(move.piece.card), move.piece.sight) for move in moves] == [("AD", None), ("4H", None)]


def test_having_lost_the_piles_grows_dearer_while_the_game_leads_but_only_so_far():
    leader, lost = Story(chapter=Chapter(1, 0.0, None, False, (), ())), Story(cost=1.0, ended_at=2.0)
    for _ in range(200):
        close_beliefs([leader, lost], before=0.0)
    assert lost.cost == pytest.approx(LOST, abs=0.5)


def test_sights_of_two_planes_that_share_a_number_are_not_taken_for_each_other():
    old, new = (dealt(A1=name).tracker for name in ("5H", "KS"))
    was, now = (each.story.piles[each.names().index("A1")][-1].sight for each in (old, new))
    moment = Moment(new.terms, new.evidence, 1.0, "", 1.0)
    assert was.number == now.number
    assert moment.misreading(was, now.card)[1] == "rank and suit"
    assert moment.misreading(now, now.card) == (0, "right")


@pytest.mark.parametrize(("trust", "is_kept"), [(3.0, True), (-3.0, False)])
def test_loose_cards_were_never_a_game_unless_they_were_played_like_one(trust, is_kept):
    table = Pretend(A1="5H", A2="9C", B1="3C", C1="7S 2C", C2="8S 4D").wait(2).move("A", "A1", "C2").wait(1)
    story = table.tracker.story.fork()
    story.trust = trust
    assert (gathered(story, 0.0).told is story.told) == is_kept
