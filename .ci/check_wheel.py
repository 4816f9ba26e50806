"""An installed cardref must referee the sample video truly, track it, and serve it for seeking.

It must also take a game from another package, which is installed here from the manual's own text.
"""

import json
import re
import runpy
import subprocess
import sys
from importlib import resources, util
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

CALLS = {"play", "illegal", "stall", "slap"}
CARDREF = Path(sys.executable).with_name("cardref")


def printed(*arguments: object) -> list[dict]:
    command = [CARDREF, *map(str, arguments), "--json"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.splitlines()
    return [json.loads(line) for line in lines]


def calls(*arguments: object) -> list[tuple[object, ...]]:
    return [(v["kind"], v.get("player"), v.get("card")) for v in printed(*arguments) if v["kind"] in CALLS]


def check_demo() -> None:
    command = [CARDREF, "demo", "--no-browser", "--port", "0"]
    get = build_opener(ProxyHandler({})).open
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as demo:
        try:
            url = next(found[0] for line in demo.stderr if (found := re.search(r"http://\S+", line)))
            for path in ("", "static/js/api.js", "openapi.json"):
                get(url + path, timeout=60).close()
            game = json.load(get(f"{url}api/live", timeout=60))["game"]
            part = get(
                Request(f"{url}api/games/{game}/video", headers={"range": "bytes=100-199"}), timeout=60
            )
            assert (part.status, len(part.read())) == (206, 100), "a browser could not seek in the video"
        finally:
            demo.kill()


def check_added_game() -> None:
    # By its path, since the checkout must not be importable.
    manual = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "referee" / "manual.py"))
    pip = [sys.executable, "-m", "pip"]
    with TemporaryDirectory() as package, TemporaryDirectory() as elsewhere:
        program = manual["write_crazy_eights"](Path(package))
        record = (Path(package) / "eights.game").rename(Path(elsewhere) / "eights.game")
        subprocess.run([*pip, "install", "--no-deps", package], check=True)
        try:
            subprocess.run([sys.executable, "-c", program], check=True, cwd=elsewhere)
            assert printed("judge", record)[-1]["kind"] == "game_over"
        finally:
            subprocess.run([*pip, "uninstall", "--yes", "crazy-eights"], check=True)


sample = resources.files("cardref") / "sample"
seen, true = (
    calls("review", sample / "spit.mp4", "--rule", "finish=race"),
    calls("judge", sample / "spit.game"),
)
assert {kind for kind, *_ in true} == CALLS
assert sorted(seen, key=str) == sorted(true, key=str), f"saw {seen}, but the record has {true}"
assert max(len(line["piles"]) for line in printed("track", sample / "spit.mp4")) >= 10
check_demo()
check_added_game()
assert not any(util.find_spec(name) for name in ("models", "datasets", "torch"))
print(
    f"Python {sys.version.split()[0]}: the installed cardref made all {len(true)} calls of the sample game."
)
