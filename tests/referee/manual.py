"""The manual's examples, and the package that docs/adding-a-game.md builds. Only the standard library."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
NEW_GAME = "docs/adding-a-game.md"


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), flags=re.MULTILINE | re.DOTALL)


def write_crazy_eights(folder):
    """The files that the page tells its reader to make. Returns the program that then uses them."""
    *module, program = blocks(NEW_GAME, "python")
    (folder / "crazy_eights.py").write_text("\n\n".join(module), encoding="utf-8")
    (folder / "pyproject.toml").write_text(*blocks(NEW_GAME, "toml"), encoding="utf-8")
    (folder / "eights.game").write_text(*blocks(NEW_GAME, "game"), encoding="utf-8")
    return program
