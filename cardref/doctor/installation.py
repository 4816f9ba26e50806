"""Whether cardref is installed whole, and has somewhere to save."""

import importlib
import os
import platform
import re
import shutil
import tempfile
from importlib import metadata

from cardref import __version__
from cardref.console import missing_library
from cardref.home import data_folder
from cardref.inspection.findings import Finding, finding
from referee.errors import BadInput

# Those with compiled parts, which are the ones that fail to load.
LIBRARIES = ("numpy", "cv2", "av", "PIL.Image", "pillow_heif", "cryptography.x509", "pydantic", "psutil")
ENOUGH_DISK_BYTES = 2**30
REINSTALL = "Install cardref again, with the README's line."


def versions() -> dict[str, str]:
    """Of the system, cardref and what it depends on."""
    installed = {each.name.lower().replace("_", "-"): each for each in metadata.distributions() if each.name}
    needs = installed["cardref"].requires or () if "cardref" in installed else ()
    names = (re.split(r"[^\w-]", each)[0] for each in needs if "extra ==" not in each)
    return {
        "cardref": __version__,
        "python": platform.python_version(),
        "system": platform.platform(),
        "cores": str(os.cpu_count()),
        **{name: installed[name].version if name in installed else "missing" for name in names},
    }


def check_installation() -> list[Finding]:
    return [_check_libraries(), _check_folder()]


def _check_libraries() -> Finding:
    try:
        for name in LIBRARIES:
            importlib.import_module(name)
        importlib.import_module("vision.detection.detector").Detector.load()
    except (ImportError, OSError, BadInput) as error:
        advice = missing_library(error)
        cure = f"{advice[0].upper()}{advice[1:]}." if advice else REINSTALL
        return finding("install", f"A part of cardref does not load: {error}.", False, cure, str(error))
    system = f"Python {platform.python_version()}, {platform.system()}"
    return Finding(topic="install", text=f"cardref {__version__} and its networks load ({system}).")


def _check_folder() -> Finding:
    try:
        folder = data_folder()
        tempfile.TemporaryFile(dir=folder).close()
    except (BadInput, OSError) as error:
        cure = "Set CARDREF_HOME to a folder of your own."
        return finding("disk", f"Games cannot be saved: {error}.", False, cure, str(error))
    free = shutil.disk_usage(folder).free
    text = f"Games are saved in {folder}, with {free / 2**30:.1f} GB free."
    cure = "Free some space, or delete old recordings."
    return finding("disk", text, free >= ENOUGH_DISK_BYTES, cure, str(folder))
