"""Three to six players, on the dashboard and the overlay."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from cardref.settings import Settings
from referee.corrections import SetCounts
from referee.events import Slap
from referee.record import read_record
from tests.live.hosting import eventually, hosted, live_table, wind
from tests.live.scripted import ScriptedWatcher
from tests.live.test_pages import EARS

pytestmark = pytest.mark.browser

NAMES = {"A": "Ann", "B": "Bob", "D": "Cy", "E": "Di"}
BACKGROUNDS = "(nodes) => nodes.map((node) => getComputedStyle(node).backgroundColor)"
# Cy has 17 cards and the others one each. Four hands race for the first jack, and two tie for the second.
GAME = """game slapjack
rule players 4
0.3 move A 5H hand C1
0.5 move B 9C hand C1
0.7 move D JS hand C1
1.10 slap D C1
1.15 slap A C1
1.21 slap E C1
1.28 slap B C1
2.4 move D 2C hand C1
2.6 move E JD hand C1
3.00 slap E C1
3.01 slap D C1
"""


def at_one_pile(events):
    def make(settings):
        watcher = ScriptedWatcher(events if settings.game == "slapjack" else ())
        watcher.places, watcher.seats = {"C1": (0.5, 0.5)}, {"A": (160, 170), "B": (160, 10)}
        return watcher

    return make


def tap(page, picture, x, y):
    box = picture.bounding_box()
    page.mouse.click(box["x"] + box["width"] * x, box["y"] + box["height"] * y)


def test_four_players_sit_down_and_play_slapjack_to_its_winner(page, library):
    events = [replace(e, uncertainty=0.01) if isinstance(e, Slap) else e for e in read_record(GAME).events]
    with (
        live_table(library, make_watcher=at_one_pile(events)) as table,
        hosted(table, needs_setup=True) as host,
    ):
        page.add_init_script(EARS)
        wind(table, 0.1)
        page.goto(host.listener.url())
        expect(page.locator(".seats g")).to_have_text(["A", "B"])
        page.locator("[name=game]").select_option("slapjack")
        page.get_by_label("How many are playing?").select_option("4")
        # They are typed in any order, and the seats put them in turn.
        for seat, name in zip("ABDE", ("Ann", "Di", "Bob", "Cy"), strict=True):
            page.get_by_label(f"Player {seat}").fill(name)
        page.get_by_role("button", name="Say where people sit").click()
        seats = {"A": (0.4, 0.9), "B": (0.1, 0.5), "D": (0.5, 0.1), "E": (0.7, 0.9)}
        for seat in "AEBD":
            expect(page.get_by_text(f"Tap where {NAMES[seat]} sits")).to_be_visible()
            tap(page, page.locator(".framing"), *seats[seat])
        page.get_by_role("button", name="Save and play").click()
        expect(page.locator("dialog")).to_have_count(0)
        expect(page.locator(".score .name span")).to_have_text(list(NAMES.values()))
        assert table.game.settings.seats == {s: pytest.approx(point, abs=0.01) for s, point in seats.items()}
        assert len(set(page.locator(".score .seat").evaluate_all(BACKGROUNDS))) == 4

        table.game.correct(SetCounts(0, 1, 1, 17, 1))
        wind(table, 1.6)
        expect(page.locator("#call h2")).to_contain_text("Cy's slap")
        eventually(lambda: "local: Cy's slap." in page.evaluate("heard.words"))
        page.keyboard.press("e")
        expect(page.locator("dialog .contacts li")).to_have_text(
            [
                "DCyfirstreacted in 0.40 s",
                "AAnn+50 msreacted in 0.45 s",
                "EDi+110 msreacted in 0.51 s",
                "BBob+180 msreacted in 0.58 s",
            ]
        )
        expect(page.locator("dialog .strip .seat")).to_have_text(["D", "A", "E", "B"])
        page.keyboard.press("Escape")

        wind(table, 1.8)
        expect(page.locator("#call h2")).to_contain_text("Too close to call")
        expect(page.locator("#takeover .contacts li")).to_have_text(["DCy", "EDi"])
        expect(page.locator(".score .figure b")).to_have_text(["0", "0", "18", "0"])
        offers = page.locator("#call").get_by_role("button", name="was first")
        expect(offers).to_have_text(["Cy was first", "Di was first"])
        page.keyboard.press("3")
        expect(page.locator("#call h2")).to_contain_text("Cy wins")
        expect(page.locator("#takeover .contacts")).to_contain_text("The players settled it")
        expect(page.locator("#score-D")).to_contain_text("★ Winner20cards")

        page.set_viewport_size({"width": 360, "height": 740})
        assert page.locator("html").evaluate("(all) => all.scrollWidth - all.clientWidth") == 0
        page.goto(host.listener.url("/overlay"))
        expect(page.locator(".score-bug .name")).to_have_text(["Ann", "Bob", "★ Cy", "Di"])


def test_the_page_says_why_the_counts_are_lost_and_takes_six_new_ones(page, library):
    events = read_record("game snap\n0.1 move A 5H hand C1\n0.2 blind 0.4\n0.5 see C1 9D").events
    settings = Settings(game="snap", rules={"players": "6"})
    with live_table(library, events, settings) as table, hosted(table) as host:
        wind(table, 0.8)
        page.goto(host.listener.url())
        why = table.game.judgement.standing.why_uncounted
        assert why
        expect(page.locator("#notices")).to_contain_text(why)
        page.get_by_role("button", name="could not be judged").click()
        expect(page.locator("dialog")).to_contain_text("0:00.2 to 0:00.5")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Give the counts").click()
        for field in page.get_by_role("spinbutton").all():
            field.press_sequentially("8")
        page.keyboard.press("Enter")
        expect(page.locator(".score .figure b")).to_have_text(["8"] * 6)
        expect(page.locator("#notices")).not_to_contain_text(why)
