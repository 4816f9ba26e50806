"""Programs that follow a release's manual keep working."""

from pathlib import Path

from tests.released.surface import NEEDS, facts

FILES = Path(__file__).parent / "files"


def test_every_name_signature_command_flag_route_and_field_that_it_showed_is_still_there():
    old, new = set((FILES / "surface.txt").read_text(encoding="utf-8").splitlines()), facts()
    assert {fact for fact in old - new if not fact.startswith(NEEDS)} == set()
    demands = (fact.removeprefix(NEEDS).partition(": ") for fact in new - old if fact.startswith(NEEDS))
    assert [(where, what) for where, _, what in demands if where in old] == []
