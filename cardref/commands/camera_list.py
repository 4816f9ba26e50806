"""`cardref cameras`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from cardref.commands.serving import say
from cardref.commands.shared_options import JsonOption
from referee.errors import BadInput


def cameras(
    accept: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ADDRESS FINGERPRINT", help="Trust your network camera's own certificate."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the cameras, or accept a network camera's certificate."""
    if accept:
        _accept(*accept)
    else:
        _list(as_json)


def _accept(address: str, fingerprint: str) -> None:
    from cardref.live.certificates import accept_certificate
    from vision.media.streams import TLS_PORTS, Stream

    if "://" not in address or (endpoint := Stream(address).endpoint) is None:
        raise BadInput(f"only an address that starts with {':// or '.join(TLS_PORTS)}:// has a certificate")
    accept_certificate(endpoint, fingerprint)
    say(f"That certificate is now accepted from {endpoint}.")


def _list(as_json: bool) -> None:
    from vision.media.cameras import list_cameras

    found = list_cameras()
    for camera in found:
        print(json.dumps(asdict(camera)) if as_json else f"{camera.number:>2}  {camera.name}")
    if not found:
        say("No camera was found. `cardref watch browser` uses a phone's.")
