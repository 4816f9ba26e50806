"""A report made from a call replays, with no pixels, to the same verdicts."""

import io
import json
import lzma
from contextlib import closing
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from cardref.cli import main
from cardref.commands.watch import SAMPLE
from cardref.doctor.bug_report import Complaint, Manifest, write_report
from cardref.doctor.replaying import Replay, replay_report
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
            write_report(file, settings, Complaint(game, withdrawn.id))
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


@pytest.mark.parametrize(
    ("change", "fate"),
    [
        ({"card": "JK", "withdrawn": False}, "came from a correction"),
        ({"card": "JK"}, "had already been withdrawn"),
    ],
)
def test_a_call_that_the_camera_never_made_is_not_said_to_be_mended(report, change, fate):
    with ZipFile(report[0]) as archive:
        manifest = Manifest.model_validate_json(archive.read("report.json"))
    call = manifest.wrong_call
    replay = Replay(manifest.model_copy(update={"wrong_call": call.model_copy(update=change)}), [call])
    assert fate in replay.lines()[-1]


SMALL = {
    "report.json": json.dumps({"versions": {}, "settings": {}, "until": 9}),
    "verdicts.jsonl": "",
    "sightings/sightings-0000.xz": lzma.compress(b"{}\n"),
}


def zipped(changes=(), method=ZIP_DEFLATED):
    with ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in (SMALL | dict(changes)).items():
            if data is not None:
                archive.writestr(name, data)
    return content.getvalue()


def patched(content, offset, value):
    """With other bytes in the last file's entry in the zip's index."""
    at = content.rindex(b"PK\1\2") + offset
    return content[:at] + value + content[at + len(value) :]


def swelling(unit):
    """Four GiB once it is unpacked."""
    return zipped(
        {"sightings/sightings-0000.xz": lzma.compress(unit * (2**22 // len(unit)), preset=0) * 2**10}
    )


def with_manifest(**fields):
    return zipped({"report.json": json.dumps(json.loads(SMALL["report.json"]) | fields)})


BAD_REPORTS = {
    "not a zip": (lambda: b"notes", "is not a report"),
    "empty": (lambda: b"", "is not a report"),
    "another zip": (lambda: zipped({"report.json": None}), "holds no report.json"),
    "cut": (lambda: zipped()[:-40], "is cut off"),
    "encrypted": (lambda: patched(zipped(), 8, b"\1"), "is encrypted"),
    "corrupted": (lambda: patched(zipped(), 16, b"\0\0\0\0"), "is damaged"),
    "bzip2": (lambda: zipped(method=ZIP_BZIP2), "Deflate"),
    "says it is huge": (lambda: patched(zipped(), 24, b"\0\0\0\xf0"), "limit of 256 MiB"),
    "says it is tiny": (lambda: patched(swelling(b" "), 24, b"\1\0\0\0"), "is damaged"),
    "many files": (lambda: zipped({str(n): "" for n in range(1000)}), "limit of 1000 files"),
    "long verdicts": (lambda: zipped({"verdicts.jsonl": " " * 5_000_000}), "limit of 4 MiB"),
    "one long line": (lambda: swelling(b" "), "limit of 1 MiB"),
    "many lines": (lambda: swelling(b"{}\n"), "the limit for its size"),
    "no sightings": (lambda: zipped({"sightings/sightings-0000.xz": None}), "holds no sightings"),
    "other sightings": (zipped, "are damaged"),
    "no JSON": (lambda: zipped({"report.json": b"\xff"}), "is malformed"),
    "deep JSON": (lambda: zipped({"report.json": "[" * 100_000}), "is malformed"),
    "a list for a verdict": (lambda: zipped({"verdicts.jsonl": "[]"}), "is malformed"),
    "no time": (lambda: zipped({"verdicts.jsonl": '{"kind": "play", "t": NaN}'}), "is malformed"),
    "a rule of the wrong kind": (lambda: with_manifest(settings={"rules": {"finish": [1]}}), "finish"),
    "an unknown game": (lambda: with_manifest(settings={"game": "bridge"}), "bridge"),
    "later": (lambda: with_manifest(version=99), "a later cardref"),
}


@pytest.mark.parametrize(("content", "cause"), BAD_REPORTS.values(), ids=BAD_REPORTS)
def test_a_bad_report_gets_one_line(tmp_path, capsys, content, cause):
    (tmp_path / "bad.zip").write_bytes(content())
    assert main(["replay", str(tmp_path / "bad.zip")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_missing_report_gets_one_line(tmp_path, capsys):
    for path in (tmp_path / "missing.zip", tmp_path):
        assert main(["replay", str(path)]) == 2
        assert "cannot read" in capsys.readouterr().err
