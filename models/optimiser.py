"""AdamW, with Muon for the hidden convolutions of a network that asks for it."""

from typing import Any

import torch
from torch import nn

WEIGHT_DECAY = 0.03
MOMENTUM = 0.95
ADAM_STEP = 0.2  # the usual size of AdamW's step at a rate of 1, so that one rate suits both


class Optimiser:
    """Muon makes every direction of a layer's step equally long, and so learns more from each batch.

    PyTorch's own takes no convolutions, and multiplies in bfloat16, which tripled a step's time on a CPU.
    """

    def __init__(self, network: nn.Module, uses_muon: bool) -> None:
        hidden = [m.weight for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
        self._momenta = {p: torch.zeros_like(p) for p in hidden if uses_muon and p.requires_grad}
        others = [p for p in network.parameters() if p not in self._momenta]
        groups = [
            {"params": [p for p in others if p.ndim > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [p for p in others if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self._adam = torch.optim.AdamW(groups, fused=True)

    def step(self, rate: float) -> None:
        for group in self._adam.param_groups:
            group["lr"] = rate
        self._adam.step()
        for filters, momentum in self._momenta.items():
            assert filters.grad is not None
            ahead = filters.grad.lerp(momentum.lerp_(filters.grad, 1 - MOMENTUM), MOMENTUM)
            step = _evened(ahead.flatten(1)).view(filters.shape)
            filters.data.mul_(1 - rate * WEIGHT_DECAY).sub_(step, alpha=rate * ADAM_STEP)

    def state_dict(self) -> dict[str, Any]:
        """Without Muon's momenta, which come back within the warm-up."""
        return self._adam.state_dict()

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self._adam.load_state_dict(saved)


def _evened(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with its singular values made alike, and entries of about 1."""
    matrix = matrix / (matrix.norm() + 1e-12)
    squares, directions = torch.linalg.eigh(matrix @ matrix.T)
    scales = (matrix.shape[1] / (squares.clamp(min=0) + 1e-5)).sqrt()
    evened: torch.Tensor = (directions * scales) @ directions.T @ matrix
    return evened
