"""Wrote the folder `files/ca137bc`, with the released code. Those files are never written again.

git archive ca137bc | tar x -C OLD
cd OLD && PYTHONPATH=. TZ=UTC CARDREF_HOME=/tmp/club python THIS_FOLDER/write_ca137bc.py
"""

import json
import shutil
from contextlib import closing
from datetime import date
from pathlib import Path

import cv2

from cardref import Overrule, Player, read_record
from cardref.cli import main
from cardref.club.entering import enter_result, import_record
from cardref.club.standings import standings_of
from cardref.commands.watch import SAMPLE
from cardref.doctor.bug_report import Complaint, write_report
from cardref.exports.documents import as_record
from cardref.home import data_folder
from cardref.pipeline import Pipeline, table_watcher
from cardref.reviews.reviewing import review
from cardref.saved.library import Library
from cardref.settings import Settings, remember_settings
from cardref.shapes import Declared
from datasets.glyphs import letter
from tests.club.playing import won_by
from tests.live.scripted import ScriptedWatcher, frames
from tests.media.filming import Form, film
from tests.reading.photos import laid_out, style
from vision.media.video import Video

FILES = Path(__file__).parent / "files" / "ca137bc"
# The false slap and the empty hand go otherwise under the later defaults of Slapjack.
SLAPJACK = """game slapjack
name A Cy
name B Di
cards 2 50
1 move A 5H hand C1
1.5 slap B C1
3 move B JS hand C1
3.5 slap B C1
5 move B 2D hand C1
6 slap B C1
7 move A 9C hand C1
8 move B 3D hand C1
"""
TYPED = "game spit\nname A Ann\nname B Di\nwinner B\ndeal A 5H 9C 9D 2S QD\ndeal B 3C JS 7H 7S KC\n"

home = data_folder()
race = Settings(rules={"finish": "race"}, best_of=3).with_names("Ann", "Bob")
remember_settings(race.changed(camera="1", crop=(0.1, 0, 0.9, 1)), "1")
with closing(Library()) as library:
    watched = library.create(race.changed(best_of=1), "Watched", live=True)
    Pipeline(watched, table_watcher(race, live=True)).run(Video(SAMPLE).frames(1.5, 10))
    watched.correct(Overrule(next(each.id for each in watched.judgement.verdicts if each.kind == "illegal")))
    with (FILES / "report.zip").open("wb") as file:
        write_report(file, library, race, Complaint(watched, note="It was fair"))

    final = film(home / "final", [(frame.t, frame.image()) for frame in frames(2)], Form(rate=10))
    for upload in ("video-1111", "video-2222"):
        game = library.create(race, "Uploaded", live=False)
        game.update(video=Path(shutil.copy(final, library.game_folder(game.id) / f"{upload}.mp4")))
        review(game, Video(game.info.video), ScriptedWatcher(won_by(Player.A)))
    (FILES / "uploaded.game").write_text(as_record(game), encoding="utf-8")

    forfeit = Declared(winner=Player.A, forfeit="match")
    enter_result(library, race.with_names("Zoë", "BOB"), forfeit, date(2024, 3, 14))
    malice = Settings(game="spite-and-malice", best_of=3, scoring="cards").with_names("Bob", "Cy")
    enter_result(library, malice, Declared(winner=Player.B, cards_left=7), date(2024, 3, 15))
    for _ in range(2):
        import_record(library, read_record(TYPED), "Typed")
    (FILES / "typed.game").write_text(TYPED, encoding="utf-8")

    slapjack = import_record(library, read_record(SLAPJACK), "Slapjack")
    slapjack.change_settings(slapjack.settings.changed(rules={"burn": "2"}))
    slapjack.change_settings(slapjack.settings.changed(best_of=5))
    (FILES / "slapjack.game").write_text(as_record(slapjack), encoding="utf-8")
    with (FILES / "slapjack.zip").open("wb") as file:
        write_report(file, library, race, Complaint(slapjack))

    shown = {
        "reports": [library.open(info.id).report().model_dump(mode="json") for info in library.games()],
        "standings": standings_of(library.results()).model_dump(mode="json"),
    }
    (FILES / "shown.json").write_text(json.dumps(shown) + "\n", encoding="ascii")

deck = style()
deck.ranks = deck.ranks | {rank: letter(None, other) for rank, other in zip("AJQK", "1SFH", strict=True)}
cv2.imwrite(str(home / "deck.png"), laid_out(deck))
assert main(["deck", "learn", "nordic", str(home / "deck.png")]) == 0
for name in ("games.sqlite", "settings.json", "decks/nordic.deck"):
    shutil.copy(home / name, FILES)
for name in ("games", "tables"):
    shutil.copytree(home / name, FILES / name)
