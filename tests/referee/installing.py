"""Installs a game's package for the length of a test."""

import sys
import tomllib
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from referee import games
from tests.referee.manual import write_crazy_eights


@contextmanager
def installed(folder):
    """Leaves what pip would of the folder's pyproject.toml. .ci/check_wheel.py has pip itself do it."""
    project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    about = folder / f"{project['name'].replace('-', '_')}-{project['version']}.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    entries = project["entry-points"][games.ENTRY_POINT_GROUP].items()
    lines = [f"[{games.ENTRY_POINT_GROUP}]", *(f"{name} = {target}" for name, target in entries)]
    (about / "entry_points.txt").write_text("\n".join(lines))
    with pytest.MonkeyPatch.context() as monkeypatch, patch.dict(games.GAMES):
        monkeypatch.syspath_prepend(folder)
        games._installed.cache_clear()
        yield
    games._installed.cache_clear()
    for _, target in entries:
        sys.modules.pop(target.partition(":")[0], None)


@pytest.fixture
def crazy_eights(tmp_path, monkeypatch):
    """The program that the page ends with, in the folder where it expects its record."""
    program = write_crazy_eights(tmp_path)
    monkeypatch.chdir(tmp_path)
    with installed(tmp_path):
        yield program
