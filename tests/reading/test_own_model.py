"""Users' own models, as small ONNX files with the inputs and metadata that Ultralytics gives its exports."""

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper, save

from referee.cards import DECK
from referee.errors import BadInput
from vision.detection.own_model import OwnModel

PICTURE = np.zeros((200, 200, 3), np.uint8)
FAVOURITE = 9


def export(path, shape=(1, 3, 320, 320), kind=np.float32, rows=None):
    """It sees one card, in the top left quarter of a picture of the size that it was trained on."""
    finds = np.zeros((1, 4 + len(DECK), 8), kind)
    finds[0, :4, 0], finds[0, 4 + FAVOURITE, 0] = (80, 80, 160, 160), 0.9
    element = TensorProto.FLOAT16 if kind is np.float16 else TensorProto.FLOAT
    graph = helper.make_graph(
        [helper.make_node("Identity", ["finds"], ["output0"])],
        "cards",
        [helper.make_tensor_value_info("images", element, shape)],
        [helper.make_tensor_value_info("output0", element, None)],
        [numpy_helper.from_array(finds[:, :rows], "finds")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"names": str(dict(enumerate(map(str, DECK)))), "imgsz": "[320, 320]"})
    save(model, path / "own.onnx")
    return path / "own.onnx"


def sees_its_card(path):
    inside, outside = [[80, 70], [80, 90]], [[120, 110], [120, 130]]
    odds = OwnModel(path, locator=None).reread(PICTURE, np.array([inside, outside], float))
    return odds[0].argmax() == FAVOURITE and odds[0].max() > 0.9 and not odds[1].any()


@pytest.mark.parametrize(
    "options",
    [{}, {"kind": np.float16}, {"shape": (4, 3, 320, 320)}, {"shape": ("batch", 3, "height", "width")}],
    ids=["plain", "half", "fixed batch", "dynamic"],
)
def test_each_kind_of_export_is_run_as_it_was_trained(tmp_path, options):
    assert sees_its_card(export(tmp_path, **options))


def test_a_model_that_cannot_be_run_is_refused_as_it_loads(tmp_path):
    with pytest.raises(BadInput, match=r"own\.onnx cannot be run"):
        OwnModel(export(tmp_path, rows=4), locator=None)


@pytest.mark.parametrize("failing", ["load", "run"])
def test_the_cpu_takes_over_from_an_accelerator_that_fails(tmp_path, monkeypatch, caplog, failing):
    class Session(onnxruntime.InferenceSession):
        def __init__(self, model, options, providers, **more):
            self.fails_to = failing if "CoreMLExecutionProvider" in providers else None
            if self.fails_to == "load":
                raise RuntimeError("Error compiling model")
            super().__init__(model, options, ["CPUExecutionProvider"], **more)

        def run(self, *arguments):
            if self.fails_to == "run":
                raise RuntimeError("Error executing model")
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CoreMLExecutionProvider"])
    assert sees_its_card(export(tmp_path))
    assert "Using the CPU" in caplog.text
