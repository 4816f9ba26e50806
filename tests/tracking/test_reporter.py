"""What the referee is told of the search's acts."""

from referee.cards import A, card
from referee.events import Move
from tests.tracking.pretend import dealt
from vision.tracking.hypothesis import Act


def test_a_foul_that_never_led_accuses_nobody_when_it_is_closed():
    table = dealt().spit("4H", "AD").wait(2)
    zones = {name: str(number) for number, name in enumerate(table.tracker.names())}
    wrong = Move(table.t, A, card("9C"), zones["A2"], zones["C2"], id="wrong")
    table.tracker.search.closed.append(Act(("move", 0), wrong.t, 1, wrong, is_foul=True))
    assert table.wait(1).verdicts("illegal", "unsure") == ["unsure A 9C rank"]
