"""Loading ONNX networks."""

import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from referee.errors import BadInput
from vision.media.frames import Image

# ONNX Runtime reads this as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

# Tried in this order when the installed ONNX Runtime offers them.
ACCELERATORS = ("CUDAExecutionProvider", "DmlExecutionProvider", "CoreMLExecutionProvider")
# The locator's 8-bit copy, which models/quantising.py makes.
QUICK_LOCATOR = "locator.int8.onnx"


def shipped_weights() -> Path:
    """The wheel carries the weights inside `vision`; a checkout keeps them beside their training code."""
    installed = Path(__file__).parents[1] / "weights"
    return installed if installed.is_dir() else Path(__file__).parents[2] / "models" / "weights"


def as_batch(picture: Image) -> Image:
    """One picture, with its channels first and its levels from 0 to 1."""
    return np.asarray(np.array([cv2.split(picture)]) * np.float32(1 / 255))


class Network:
    """One input, any number of outputs, one thread: these networks are too small to gain from more.

    An `arena` keeps the working memory of the largest input, but does not fragment the heap.
    """

    def __init__(self, path: Path, threads: int = 1, accelerate: bool = False, arena: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Patches come in many shapes, and a plan kept for each would only hold memory.
        options.enable_mem_pattern, options.enable_cpu_mem_arena = False, arena
        offered = onnxruntime.get_available_providers() if accelerate else []
        providers = [*(name for name in ACCELERATORS if name in offered), "CPUExecutionProvider"]
        try:
            # Its own fallback prints on standard output, among the JSON.
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), options, providers, enable_fallback=False
            )
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from error
        except Exception as error:  # ONNX Runtime's errors share no other base class
            raise BadInput(f"{path} is not an ONNX model") from error
        self._input = self._session.get_inputs()[0].name
        self._is_half = self._session.get_inputs()[0].type == "tensor(float16)"
        self._takes_pixels = self._session.get_inputs()[0].type == "tensor(uint8)"
        self.input_shape: list[Any] = self._session.get_inputs()[0].shape
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, batch: Image) -> list[Image]:
        given = batch.astype(np.float16) if self._is_half else batch
        outputs: list[Image] = self._session.run(None, {self._input: given})
        return outputs

    def of_picture(self, picture: Image) -> Image:
        """The only output, for one picture of three channels."""
        batch = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)[None] if self._takes_pixels else as_batch(picture)
        return np.asarray(self(batch)[0][0])
