"""A report made from a call replays, with no pixels, to the same verdicts."""

import json
from contextlib import closing
from zipfile import ZipFile

import pytest

from cardref.cli import main
from cardref.commands.watch import SAMPLE
from cardref.doctor.bug_report import Complaint, write_report
from cardref.doctor.replaying import replay_report
from cardref.pipeline import Pipeline, table_watcher
from cardref.saved.library import Library
from cardref.settings import Settings
from referee.corrections import Overrule
from referee.verdicts import Kind
from vision.media.video import Video


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Made in the middle of a live game, just after a foul has been called and overruled."""
    folder = tmp_path_factory.mktemp("report")
    settings = Settings().changed(rules={"finish": "race"})
    with pytest.MonkeyPatch.context() as patch, closing(Library(folder)) as library:
        patch.setenv("CARDREF_HOME", str(folder))
        game = library.create(settings, "Sample", live=True)
        pipeline = Pipeline(game, table_watcher(settings, live=True))
        for frame in Video(SAMPLE).frames(1.5, 14):
            pipeline.step(frame)
            if fouls := [verdict for verdict in game.judgement.verdicts if verdict.kind is Kind.ILLEGAL]:
                break
        shown = game.judgement.verdicts
        game.correct(Overrule(fouls[0].id))
        (withdrawn,) = (each for each in game.report().verdicts if each.withdrawn and each.kind == "illegal")
        with (folder / "report.zip").open("wb") as file:
            write_report(file, library, settings, Complaint(game, withdrawn.id))
    return folder / "report.zip", shown


def changed(report, path, change):
    with ZipFile(report) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def test_a_report_replays_to_the_verdicts_that_were_shown(report, capsys):
    path, shown = report
    assert main(["replay", str(path), "--json"]) == 0
    printed = capsys.readouterr()
    assert [(each["kind"], each["card"]) for each in map(json.loads, printed.out.splitlines())] == [
        (verdict.kind, str(verdict.card)) for verdict in shown
    ]
    assert f"The same {len(shown)} verdicts" in printed.err
    assert "is still made" in printed.err


def test_the_verdicts_come_from_the_sightings(report, tmp_path):
    def cut(name, content):
        return content[: len(content) // 2] if name.startswith("sightings") else content

    replay = replay_report(changed(report[0], tmp_path / "cut.zip", cut))
    assert any("illegal" in line and line.startswith("No longer") for line in replay.differences)
    assert "cut off" in replay.lines()[0]
    assert "no longer made" in replay.lines()[-1]


def test_what_is_no_report_gets_one_line(tmp_path, capsys):
    (tmp_path / "notes.zip").write_text("not a zip")
    for name, cause in (("notes.zip", "not a report"), ("missing.zip", "cannot read")):
        assert main(["replay", str(tmp_path / name)]) == 2
        assert cause in capsys.readouterr().err
