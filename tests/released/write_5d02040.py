"""Wrote the folder `files/5d02040`, with the released code. Those files are never written again.

git archive 5d02040 | tar x -C OLD
cd OLD && PYTHONPATH=. CARDREF_HOME=$(mktemp -d) python THIS_FOLDER/write_5d02040.py
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import cv2

from cardref import AddEvent, FixCard, Overrule, Player, SetCounts, SettleSlap, TwoHands, card
from cardref.cli import main
from cardref.exports.documents import as_record
from cardref.home import data_folder
from cardref.pipeline import Pipeline
from cardref.saved.library import Library
from cardref.settings import Settings, remember_settings
from datasets.glyphs import letter
from tests.live.scripted import CLOSE_SLAP, ROUND, ScriptedWatcher, frames
from tests.reading.photos import laid_out, style

FILES = Path(__file__).parent / "files" / "5d02040"

settings = Settings().changed(
    names={"A": "Zoë", "B": "山田"},
    rules={"finish": "race"},
    crop=(0.1, 0, 0.9, 1),
    silenced=["late"],
    deck="nordic",
)
remember_settings(settings)
with closing(Library()) as library:
    corrected = library.create(settings, "Corrected", live=True)
    Pipeline(corrected, ScriptedWatcher(ROUND[:5])).run(frames(2))
    corrected.correct(Overrule("foul:rank-A"))
    corrected.correct(FixCard("spit-b", card("TC")))
    corrected.correct(AddEvent(TwoHands(1.8, Player.B, id="both")))
    corrected.correct(SetCounts(1.9, 30, 22))
    slapped = library.create(settings, "Slapped", live=True)
    Pipeline(slapped, ScriptedWatcher(CLOSE_SLAP)).run(frames(3))
    slapped.correct(SettleSlap("slap-a", Player.B))
    library.create(Settings(), "An upload that was killed", live=False)
    reports = [game.report().model_dump(mode="json") for game in (corrected, slapped)]
    (FILES / "reports.json").write_text(json.dumps(reports) + "\n", encoding="ascii")
    (FILES / "corrected.game").write_text(as_record(corrected), encoding="utf-8")

deck = style()
deck.ranks = deck.ranks | {rank: letter(None, other) for rank, other in zip("AJQK", "1SFH", strict=True)}
cv2.imwrite(str(data_folder() / "deck.png"), laid_out(deck))
assert main(["deck", "learn", "nordic", str(data_folder() / "deck.png")]) == 0
for name in ("games.sqlite", "settings.json", "decks/nordic.deck"):
    shutil.copy(data_folder() / name, FILES)
