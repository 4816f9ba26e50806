"""An installed cardref's verdicts on the sample video must be those of the true record."""

import json
import subprocess
import sys
from importlib import resources, util
from pathlib import Path

CALLS = {"play", "illegal", "stall", "slap"}


def calls(*arguments: object) -> list[tuple[object, ...]]:
    command = [Path(sys.executable).with_name("cardref"), *map(str, arguments), "--json"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    verdicts = (json.loads(line) for line in lines)
    return [(v["kind"], v.get("player"), v.get("card")) for v in verdicts if v["kind"] in CALLS]


sample = resources.files("cardref") / "sample"
seen, true = (
    calls("review", sample / "spit.mp4", "--rule", "finish=race"),
    calls("judge", sample / "spit.game"),
)
assert {kind for kind, *_ in true} == CALLS
assert sorted(seen, key=str) == sorted(true, key=str), f"saw {seen}, but the record has {true}"
assert (resources.files("cardref") / "static").is_dir()
assert not any(util.find_spec(name) for name in ("models", "datasets", "torch"))
print(f"The installed wheel made all {len(true)} calls of the sample game.")
