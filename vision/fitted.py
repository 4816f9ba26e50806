"""The weights that `python -m benchmarks.fitting` writes: of the top card's vote, the hands and the score."""

import json
from functools import cache
from pathlib import Path
from typing import Any

WEIGHTS_FILE = Path(__file__).with_name("fitted.json")


@cache
def fitted() -> dict[str, Any]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))
