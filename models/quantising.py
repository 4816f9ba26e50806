"""Makes the locator's 8-bit copy, which takes half the time, and so looks at each frame of a video."""

import argparse
import hashlib
import tempfile
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.utils import Extractor
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from datasets.art import Art
from datasets.scenes import close_scene
from vision.arrays import Picture
from vision.detection.networks import QUICK_LOCATOR, as_batch, shipped_weights

SCENES = 200
# The metadata's name for the digest of the weights that a copy was made from.
MADE_FROM = "made_from"
_JOINS = "Relu", "Add", "Resize", "Concat"


class _Pictures(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Iterable[Picture]) -> None:
        self._batches = ({"images": as_batch(cv2.cvtColor(each, cv2.COLOR_BGR2RGBA))} for each in pictures)

    def get_next(self) -> dict[str, Picture] | None:
        return next(self._batches, None)


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def quantise(source: Path, pictures: Iterable[Picture]) -> None:
    """Writes the copy beside `source`. The pictures show what range each layer needs."""
    model = onnx.load(source)
    _add_a_channel(model)
    _drop_boxes(model)
    pixels = {"scale": np.array(1 / 255, np.float32), "zero_point": np.array(0, np.uint8)}
    with tempfile.TemporaryDirectory() as folder:
        floats, integers = Path(folder) / "floats.onnx", Path(folder) / "integers.onnx"
        onnx.save(model, floats)
        quantize_static(
            floats,
            integers,
            _Pictures(pictures),
            per_channel=True,
            # With weights of 8 bits, sums overflow on processors that lack VNNI.
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            nodes_to_quantize=_hidden_layers(model),
            extra_options={"TensorQuantOverrides": {"images": [pixels]}},
        )
        model = _taking_pixels(onnx.load(integers))
    helper.set_model_props(model, {MADE_FROM: digest(source)})
    onnx.save(model, source.with_name(QUICK_LOCATOR))


def _add_a_channel(model: onnx.ModelProto) -> None:
    """It counts for nothing, but the runtime's fast convolution needs channels in fours."""
    first = next(node for node in model.graph.node if node.op_type == "Conv")
    weights = next(each for each in model.graph.initializer if each.name == first.input[1])
    padded = np.pad(numpy_helper.to_array(weights), ((0, 0), (0, 1), (0, 0), (0, 0)))
    weights.CopyFrom(numpy_helper.from_array(padded, weights.name))
    model.graph.input[0].type.tensor_type.shape.dim[1].dim_value = 4
    del model.graph.value_info[:]


def _drop_boxes(model: onnx.ModelProto) -> None:
    """YOLO's output joins boxes, scores and keypoints, and the boxes are never used."""
    del model.graph.node[-1].input[0]
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = 5


def _hidden_layers(model: onnx.ModelProto) -> list[str]:
    """The last layers give places to a fraction of a pixel, so they stay as they are."""
    rectified = {node.input[0] for node in model.graph.node if node.op_type == "Relu"}
    hidden: dict[str, str] = {}
    for node in model.graph.node:
        if node.output[0] in rectified or (node.op_type in _JOINS and node.input[0] in hidden):
            hidden[node.output[0]] = node.name
    return list(hidden.values())


def _taking_pixels(model: onnx.ModelProto) -> onnx.ModelProto:
    """The network from its first 8-bit tensor on, which is then the picture as OpenCV holds it."""
    graph = model.graph
    entry = next(
        node for node in graph.node if node.op_type == "QuantizeLinear" and node.input[0] == "images"
    )
    entry.CopyFrom(helper.make_node("Transpose", ["pixels"], entry.output, perm=[0, 3, 1, 2]))
    graph.input.append(
        helper.make_tensor_value_info("pixels", onnx.TensorProto.UINT8, [1, "height", "width", 4])
    )
    del graph.value_info[:]
    return Extractor(model).extract_model(["pixels"], [graph.output[0].name])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.quantising", description=__doc__)
    parser.add_argument("--art", type=Path, help="the art folder; without it, everything is drawn")
    parser.add_argument("--weights", type=Path, default=shipped_weights(), help="the folder of the networks")
    options = parser.parse_args()
    try:
        art = Art(options.art)
    except OSError as error:
        parser.exit(2, f"{error}\n")
    rng = np.random.default_rng(0)
    quantise(options.weights / "locator.onnx", (close_scene(art, rng).image for _ in range(SCENES)))


if __name__ == "__main__":
    main()
