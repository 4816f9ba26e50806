"""`cardref cameras`."""

import json
from dataclasses import asdict

from cardref.commands.options import JsonOption
from cardref.commands.serving import say


def cameras(as_json: JsonOption = False) -> None:
    """List the cameras that are plugged in."""
    from vision.media.cameras import list_cameras

    found = list_cameras()
    for camera in found:
        print(json.dumps(asdict(camera)) if as_json else f"{camera.number:>2}  {camera.name}")
    if not found:
        say("No camera was found. `cardref watch browser` uses a phone's.")
