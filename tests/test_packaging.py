import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_lists_every_package_of_the_product():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    present = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for top in ("referee", "vision", "cardref")
        for path in (ROOT / top).rglob("*.py")
    }
    assert set(listed) == present | {"vision.weights"}
