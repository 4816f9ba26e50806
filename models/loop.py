"""The training loop that all the networks share."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator

from models.optimiser import Optimiser
from models.unfolding import load_exported
from vision.media.frames import Image

WARM_UP_STEPS = 150
SAVE_EVERY_SECONDS = 45
REFINING_RATE = 0.5


@dataclass(frozen=True)
class Course:
    """What one network learns from."""

    network: torch.nn.Module
    batches: Callable[[Generator], Iterator[Any]]
    loss: Callable[[Any], torch.Tensor]
    rate: float
    uses_muon: bool = False


@dataclass(frozen=True)
class Run:
    checkpoint: Path
    steps: int
    onnx: Path  # where the result goes
    start: Path | None = None  # exported weights to begin from, instead of random ones
    minutes: float = math.inf  # by the clock; the rate of learning falls in time to end by then
    is_pretrained: bool = False  # the inspector begins from weights that have learned from photographs


def train(course: Course, run: Run) -> None:
    """Goes on from the checkpoint. Asking a finished run for more steps trains it further."""
    checkpoint, steps = run.checkpoint, run.steps
    network = course.network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload, unused-ignore]
    optimiser = Optimiser(network, course.uses_muon)
    step, seconds = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        step, seconds = saved["step"], saved["seconds"]
    batches, losses = course.batches(np.random.default_rng(step)), []
    if run.start and not step:
        load_exported(network, run.start, lambda: course.loss(next(batches)))
    rate = course.rate * (REFINING_RATE if run.start else 1)
    first, saved_at, counted_to = step, time.monotonic(), time.process_time()
    began, left = saved_at, 1 - step / steps
    while left > 0:
        loss = course.loss(next(batches))
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5, foreach=True)
        optimiser.step(rate * min((step - first + 1) / WARM_UP_STEPS, 1) * left)
        step += 1
        left = min(
            1 - step / steps, (1 - first / steps) * (1 - (time.monotonic() - began) / 60 / run.minutes)
        )
        losses.append(loss.item())
        if left <= 0 or time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
            seconds += time.process_time() - counted_to
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(state | {"step": step, "seconds": seconds}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(f"{checkpoint.stem} {step}/{steps}: loss {np.mean(losses):.4f}, {seconds:.0f} s of CPU")
            losses, saved_at, counted_to = [], time.monotonic(), time.process_time()
    network.to(memory_format=torch.contiguous_format).eval()


def fast_precision() -> torch.autocast:
    """bfloat16 where the processor has it, which is about twice as fast."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def as_tensor(images: list[Image]) -> torch.Tensor:
    """Bytes in rows, columns and channels, as a channels-last batch from 0 to 1."""
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).float().div_(255)


def on_white(images: torch.Tensor) -> torch.Tensor:
    """Ink at full contrast. The brightest part of a crop is the card's paper, whatever the light."""
    smooth = torch.nn.functional.avg_pool2d(images, 2)
    paper = smooth.amax(dim=(2, 3), keepdim=True) + 0.02
    contrast = 1.1 - (smooth / paper).amin(dim=(1, 2, 3), keepdim=True)
    return (1 - images / paper) / contrast - 0.3


def export(
    network: torch.nn.Module, example: torch.Tensor, path: Path, axes: dict[int, str], outputs: list[str]
) -> None:
    torch.onnx.export(
        network.eval(), (example,), path, input_names=["images"], output_names=outputs,
        dynamic_axes={"images": axes}, opset_version=17, dynamo=False,
    )  # fmt: skip


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> torch.nn.Sequential:
    return torch.nn.Sequential(
        torch.nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        torch.nn.BatchNorm2d(outputs),
        torch.nn.ReLU(inplace=True),
    )
