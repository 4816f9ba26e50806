"""Turns exported weights back into a trainable network, so that training can go on from them."""

from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from torch import nn

# About where training leaves a filter's weights. Their size sets how far each step turns them.
FILTER_SIZE = 0.1


def load_exported(network: nn.Module, path: Path, run_a_batch: Callable[[], object]) -> None:
    """Export folds each batch norm into its convolution; one batch's statistics separate them again."""
    graph = onnx.load(path).graph
    saved = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    network.load_state_dict(saved, strict=False)
    modules, hooks = list(network.modules()), []
    for node in graph.node:
        if node.op_type not in ("Conv", "MatMul"):
            continue
        layer = network.get_submodule(_module_name(node.name))
        weight = saved[node.input[1]]
        layer.weight.data.copy_(weight.T if node.op_type == "MatMul" else weight)  # type: ignore[operator]
        if isinstance(layer, nn.Conv2d) and layer.bias is None and len(node.input) > 2:  # it was folded
            norm = modules[modules.index(layer) + 1]
            sizes = weight.square().mean(dim=(1, 2, 3)).sqrt().clamp(min=1e-8) / FILTER_SIZE
            layer.weight.data /= sizes.view(-1, 1, 1, 1)
            hooks.append(norm.register_forward_pre_hook(_restoring(sizes, saved[node.input[2]])))
    with torch.no_grad():
        run_a_batch()
    for hook in hooks:
        hook.remove()


def blend_exported(path: Path, start: Path, share: float) -> None:
    """Moves refined weights this share of the way back to where they began."""
    model, begun = onnx.load(path), onnx.load(start)
    for ours, theirs in zip(_filters(model), _filters(begun), strict=True):
        new, old = onnx.numpy_helper.to_array(ours), onnx.numpy_helper.to_array(theirs)
        ours.CopyFrom(onnx.numpy_helper.from_array(new * (1 - share) + old * share, ours.name))
    onnx.save(model, path)


def _filters(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    """Each convolution's weights and biases, in order. Their names change from one export to the next."""
    by_name = {each.name: each for each in model.graph.initializer}
    return [by_name[name] for node in model.graph.node if node.op_type == "Conv" for name in node.input[1:]]


def _restoring(sizes: torch.Tensor, bias: torch.Tensor) -> Callable[..., None]:
    def restore(norm: nn.BatchNorm2d, inputs: tuple[torch.Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0].float(), dim=(0, 2, 3))
        norm.weight.copy_(sizes * (variance + norm.eps).sqrt())
        norm.bias.copy_(sizes * mean + bias)
        norm.running_mean, norm.running_var = mean, variance

    return restore


def _module_name(node: str) -> str:
    """From "/body/body.0/body.0.1/Conv" to "body.0.1"."""
    parts = node.split("/")[1:-1]
    following = [*parts[1:], ""]
    return ".".join(a for a, b in zip(parts, following, strict=True) if not b.startswith(a + "."))
