"""Muon for the encoder's matrices, and AdamW for the other weights."""

from collections import defaultdict
from typing import Any

import torch

WEIGHT_DECAY = 0.02
MOMENTUM = 0.95
# The coefficients and rounds of Muon's Newton-Schulz iteration (Jordan et al., 2024).
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ROUNDS = 5
# The root mean square of an update. It is close to AdamW's, so that one learning rate serves both.
UPDATE_SIZE = 0.25


class Optimiser:
    """`torch.optim.Muon` takes one matrix at a time, which at these sizes is slower than the rest of the step."""

    def __init__(self, network: torch.nn.Module, bf16: bool) -> None:
        by_shape: dict[torch.Size, list[torch.Tensor]] = defaultdict(list)
        decayed: list[torch.Tensor] = []
        spared: list[torch.Tensor] = []
        for name, weight in network.named_parameters():
            # Decay would erase the positions and token types that only rare texts have.
            if weight.dim() == 1 or "position" in name or "token_type" in name:
                spared.append(weight)
            elif ".encoder." in name:
                by_shape[weight.shape].append(weight)
            else:
                decayed.append(weight)
        groups = [{"params": decayed, "weight_decay": WEIGHT_DECAY}, {"params": spared, "weight_decay": 0.0}]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        self.matrices = list(by_shape.values())
        self.momenta = [torch.zeros_like(torch.stack(matrices)) for matrices in self.matrices]
        self.precision = torch.bfloat16 if bf16 else torch.float32

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        for group in self.adam.param_groups:
            group["lr"] = learning_rate
        self.adam.step()
        for matrices, momentum in zip(self.matrices, self.momenta, strict=True):
            gradients = torch.stack([matrix.grad for matrix in matrices if matrix.grad is not None])
            momentum.lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, MOMENTUM).to(self.precision)).float()
            scale = UPDATE_SIZE * max(matrices[0].shape) ** 0.5
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - learning_rate * WEIGHT_DECAY).sub_(update, alpha=learning_rate * scale)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "momenta": self.momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self.momenta, state["momenta"], strict=True):
            momentum.copy_(saved)


def orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    """Brings the singular values of each of `[matrix][row][column]` close to one."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    for _ in range(ROUNDS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=linear)
    return matrices
