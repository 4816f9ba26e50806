"""The certificates that people have accepted as their own cameras'."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from cardref.home import data_folder, replace_file
from referee.errors import BadInput


class _Certificates(BaseModel):
    version: Literal[1] = 1
    accepted: dict[str, str] = {}


def accepted_certificates() -> dict[str, str]:
    """SHA-256 fingerprints, by `host:port`."""
    try:
        return _Certificates.model_validate_json(_path().read_text("utf-8-sig")).accepted
    except FileNotFoundError:
        return {}
    except (OSError, UnicodeError, ValidationError):
        raise BadInput(f"{_path()} cannot be read: delete it, and accept each camera again") from None


def accept_certificate(endpoint: str, fingerprint: str) -> None:
    """In place of any earlier one. A camera's own page may show it in capitals, with colons or spaces."""
    digits = re.sub(r"[\s:]", "", fingerprint).lower()
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise BadInput("a certificate's SHA-256 fingerprint has 64 digits, from 0 to 9 and A to F")
    kept = _Certificates(accepted=accepted_certificates() | {endpoint: digits})
    try:
        replace_file(_path(), kept.model_dump_json(indent=2).encode())
    except OSError as error:
        raise BadInput(f"cannot write {_path()}: {error.strerror}") from None


def _path() -> Path:
    return data_folder() / "certificates.json"
