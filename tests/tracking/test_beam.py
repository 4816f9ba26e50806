from vision.tracking.beam import close_beliefs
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
