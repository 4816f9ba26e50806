from dataclasses import replace

import pytest

from cardref.reviews.moment import Legality, read_time, settle
from cardref.reviews.summary import summarise
from referee.cards import card
from referee.errors import BadInput
from referee.events import Blind, See
from tests.club.playing import entered
from tests.live.scripted import ROUND, ScriptedWatcher
from tests.review.saving import reviewed
from vision.view import Advice, News, TableView

FAIR = tuple(event for event in ROUND if event.id not in ("foul", "back"))


class HandOnTheCentre(ScriptedWatcher):
    def _pile(self, name, size):
        return replace(super()._pile(name, size), covered=name == "C2" and 1 <= self.seen[-1] < 4.5)


class EndsUnderAHand(ScriptedWatcher):
    def _pile(self, name, size):
        return replace(super()._pile(name, size), covered=name == "A1" and self.seen[-1] > 4.7)


class FindsItLate(ScriptedWatcher):
    """It then reports all that it had seen before."""

    def update(self, frame):
        self.view = TableView(frame.t, frame.size)
        return super().update(frame) if frame.t >= 4.6 else News()


def test_no_game_is_never_said_of_a_moment_that_has_a_deal_or_a_verdict(library, video):
    game = reviewed(library, video, watcher=FindsItLate([replace(each, t=each.t + 1) for each in FAIR]))
    assert list(map(str, summarise(game).unjudged)) == ["0:00.0 to 0:01.1: no game was in view"]
    assert [settle(game, t).finding for t in (0.3, 1.6, 3.6)] == ["not visible", "legal", "legal"]


def test_stretches_that_overlap_are_listed_once_each_under_its_own_cause(library, video):
    events = (*FAIR, Blind(2, 3, "the lamp went out", id="dark"), Blind(2.9, 3.2, id="too"))
    gaps = summarise(reviewed(library, video, watcher=HandOnTheCentre(events))).unjudged
    assert [(gap.start, gap.end, gap.reason[:8]) for gap in gaps] == [
        (1, 2, "centre p"),
        (2, 3.2, "the lamp"),
        (3.2, 4.5, "centre p"),
    ]


def test_a_result_that_was_only_entered_is_not_said_to_have_been_judged(library):
    assert "  No play was refereed" in summarise(entered(library, "Ann", "Bob")).lines()


def test_no_fouls_is_said_outright_only_when_everything_was_judged(library, video):
    lines = summarise(reviewed(library, video, FAIR)).lines()
    assert lines[:2] == ["No fouls; 2 plays in 0:05.0.", "Every stretch could be judged."]


@pytest.mark.parametrize(
    ("watcher", "stretch"),
    [
        (ScriptedWatcher((*FAIR, Blind(4, 4.8, id="dark"))), "0:04.0 to 0:04.8: the table could not be seen"),
        (HandOnTheCentre(FAIR), "0:01.0 to 0:04.5: centre pile 2 was hidden"),
        (ScriptedWatcher([replace(e, t=e.t + 2) for e in FAIR]), "0:00.0 to 0:02.1: no game was in view"),
        (
            ScriptedWatcher((*FAIR, Blind(4, 4.8, "C1 ran off the picture", id="x"))),
            "0:04.0 to 0:04.8: centre pile 1 ran off",
        ),
        (
            ScriptedWatcher((*FAIR, See(4.5, "C1", card("3C"), id="x"))),
            "0:03.4 to 0:04.5: centre pile 1 changed",
        ),
        (
            ScriptedWatcher((See(0.2, "C1", card("3C"), id="x"), *FAIR[2:3])),
            "0:00.0 to 0:00.5: the video begins during",
        ),
        (EndsUnderAHand(FAIR), "0:04.0 to 0:05.0: the video ends during play"),
        (ScriptedWatcher([replace(e, doubtful=e.id == "foul") for e in ROUND]), "0:01.4: Not sure"),
    ],
    ids=["blind", "covered", "empty table", "cause", "resync", "cut start", "cut end", "doubtful"],
)
def test_what_could_not_be_judged_is_listed_and_qualifies_no_fouls(library, video, watcher, stretch):
    headline, heading, listed, *_ = summarise(reviewed(library, video, watcher=watcher)).lines()
    assert headline.startswith("No fouls in what could be judged")
    assert heading == "Could not be judged:"
    assert listed.strip().startswith(stretch)


@pytest.mark.parametrize(("topic", "is_judged"), [("cropped", False), ("frozen", False), ("slow", True)])
def test_lasting_camera_advice_is_passed_on_and_a_cut_off_picture_is_not_called_judged(
    library, video, topic, is_judged
):
    class Advising(ScriptedWatcher):
        def update(self, frame):
            news = super().update(frame)
            advice = [Advice(topic, "Mend it.")] * (1 <= frame.t < 4) + [Advice("dark", "Passing.")] * (
                frame.t < 1
            )
            self.view = replace(self.view, advice=tuple(advice))
            return news

    lines = summarise(reviewed(library, video, watcher=Advising(FAIR))).lines()
    assert [line for line in lines if line.startswith("Camera")] == ["Camera: Mend it."]
    assert ("Every stretch could be judged." in lines) == is_judged
    assert any("0:01.0 to 0:04.0" in line for line in lines) != is_judged


def test_a_moment_is_legal_illegal_or_not_visible(library, video):
    game = reviewed(library, video, (*ROUND, Blind(4, 4.8, id="dark")))
    findings = {t: settle(game, t).finding for t in (0.65, 1, 1.5, 2.7, 4.4)}
    assert list(findings.values()) == ["legal", "illegal", "illegal", "legal", Legality.NOT_VISIBLE]
    assert settle(game, 1).t == 1.4
    with pytest.raises(BadInput, match=r"the video ends at 0:05\.0"):
        settle(game, 60)


def test_times_are_read_as_people_write_them():
    written = {
        "462": 462,
        "7:42": 462,
        " 7:42.5": 462.5,
        "1:07:42": 4062,
        "0:5": 5,
        "75:00": 4500,
        "1,5s": 1.5,
    }
    assert {text: read_time(text) for text in written} == written
    for text in ("", "-3", "7:75", "7:420", "1:75:00", "nan", "1e9", "7:", "noon"):
        with pytest.raises(BadInput, match="is not a time"):
            read_time(text)
