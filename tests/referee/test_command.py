"""`cardref judge`, and what the command line does for every command."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from cardref import cli, console
from cardref.cli import main
from cardref.commands import judge
from tests.referee.stories import A_STARTS, AFTER_SPIT

ROOT = Path(__file__).parents[2]
FOUL = f"game spit{AFTER_SPIT}65.2 move A TS A5 C2\n"


@pytest.fixture
def record(tmp_path):
    path = tmp_path / "mañana.game"
    path.write_text(FOUL, encoding="utf-16")
    return path


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, check=False, **options)


def test_json_is_one_verdict_a_line_and_a_foul_is_no_failure(record, capsys):
    assert main(["judge", str(record), "--json"]) == 0
    output = capsys.readouterr()
    *_, foul = map(json.loads, output.out.splitlines())
    assert foul.items() >= {"t": 65.2, "kind": "illegal", "player": "A", "card": "TS", "rule": "rank"}.items()
    assert output.err == ""


def test_options_give_the_game_and_win_over_the_records_rules(record, capsys):
    record.write_text(f"rule centre-stacks 3\n{A_STARTS}1 move A AH hand C4", encoding="utf-8")
    assert main(["judge", str(record), "--game", "Spite and Malice", "--rule", "center-stacks=4"]) == 0
    assert capsys.readouterr().out == " 0:01.0  play        A plays the A♥.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("judge", "Missing argument"),
        ("juggle", "No such command"),
        ("judge FILE --fast", "No such option"),
        ("judge nowhere.game", "cannot read nowhere.game"),
        ("judge .", "it is a folder"),
        ("judge FILE --players Ann,Bob,Cy", "3 names for 2 players"),
        ("judge FILE --names Ann ann", "cannot sit"),
        ("judge FILE --rule hands", "NAME=VALUE"),
        ("judge FILE --rule hands=3", "choose 1 or 2"),
        ("judge FILE --game spite-and-malice", "line 1: this record is of spit"),
    ],
)
def test_bad_input_is_one_line_and_status_two(record, capsys, arguments, cause):
    assert main([str(record) if word == "FILE" else word for word in arguments.split()]) == 2
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert cause in output.err


@pytest.mark.parametrize(
    ("message", "package"),
    [
        ("libGL.so.1: cannot open shared object file: No such file or directory", "libgl1"),
        ("libgthread-2.0.so.0: cannot open shared object file: No such file or directory", "libglib2.0-0"),
        ("DLL load failed while importing cv2: The specified module could not be found.", "Visual C++"),
    ],
)
def test_a_missing_system_library_names_its_package(record, capsys, monkeypatch, message, package):
    def fail(path):
        raise ImportError(message)

    monkeypatch.setattr(judge, "record_bytes", fail)
    assert main(["judge", str(record)]) == 2
    assert package in capsys.readouterr().err


def test_redirected_output_is_utf8_whatever_the_systems_code_page():
    done = python(
        "-m", "cardref", "judge", "-", input=FOUL.encode(), env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "1:05.2  illegal     A's 10♠ can't go on the 7♥" in done.stdout.decode("utf-8")


def test_on_windows_patterns_of_files_are_expanded_and_an_address_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("word", "leaked")
    for name in ("b.mp4", "a.mp4", "[a].mp4"):
        (tmp_path / name).touch()
    kept = ["rtsp://ann:pa$word%word%*@camera/s?a=[1]", "[a].mp4", "$word", "*.mov"]
    monkeypatch.setattr(console, "sys", SimpleNamespace(platform="win32", argv=["cardref", "?.mp4", *kept]))
    assert console.command_line() == ["a.mp4", "b.mp4", *kept]


def test_typer_is_never_left_to_expand_the_command_line(record, monkeypatch, capsys):
    monkeypatch.setattr(cli, "command_line", lambda: ["judge", str(record)])
    assert main() == 0
    assert "illegal" in capsys.readouterr().out


def test_names_from_the_command_line_stand_for_seats_and_win_over_the_records(record, capsys):
    record.write_text("game snap\nname B Robert\nmove Ann 5H\nmove Robert 6H\nmove Cy 7H", encoding="utf-8")
    assert main(["judge", str(record), "--players", "Ann,Bob,Cy"]) == 0
    assert [line.split()[2] for line in capsys.readouterr().out.splitlines()] == ["Ann", "Bob", "Cy"]


def test_help_and_judge_load_nothing_heavy(record):
    script = """
import sys
from cardref.cli import main
main(["--help"]), main(["judge", sys.argv[1]])
sys.exit(" ".join({"vision", "cv2", "numpy", "av", "onnxruntime", "fastapi"} & set(sys.modules)) or 0)
"""
    done = python("-c", script, str(record))
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_version_is_the_packages(capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"cardref {project['version']}\n"
