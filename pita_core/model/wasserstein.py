"""The Wasserstein loss of equation 11, exact, as a PyTorch module."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from pita_core.errors import PitaError
from pita_core.model.transport import Floats, transport


class WassersteinLoss(nn.Module):
    """The mean over a batch of W_1(predicted, true, M).

    Both inputs have shape (batch, ingredients) and hold amounts of 0 or more. Each predicted row
    is scaled to the total of its true row. The problem is solved on the CPU, on just the
    ingredients present, and the gradient with respect to `predicted` is the dual potential
    (Peyré and Cuturi, Computational Optimal Transport, proposition 9.1).
    """

    def __init__(self, matrix: ArrayLike | Tensor) -> None:
        super().__init__()
        given = np.asarray(matrix.detach().cpu() if isinstance(matrix, Tensor) else matrix)
        if given.ndim != 2 or not np.isfinite(given).all():
            raise PitaError("M must be a matrix without NaN or infinity.")
        self._by_target = np.ascontiguousarray(given.T)

    def forward(self, predicted: Tensor, true: Tensor) -> Tensor:
        shapes = [(len(predicted), size) for size in self._by_target.shape[::-1]]
        if [predicted.shape, true.shape] != shapes:
            raise PitaError(f"The amounts must have shapes {shapes[0]} and {shapes[1]}, to fit M.")
        costs: Tensor = _Exact.apply(predicted, true, self._by_target)
        return costs.mean()


class _Exact(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, predicted: Tensor, true: Tensor, by_target: Floats) -> Tensor:
        sources, targets = (
            amounts.detach().cpu().double().numpy() for amounts in (predicted, true)
        )
        if not (sources.min() >= 0 and targets.min() >= 0):
            raise PitaError("Amounts cannot be negative or NaN.")
        costs, potentials = np.empty(len(sources)), np.empty_like(sources)
        for row, (source, target, has, wants) in enumerate(
            zip(sources, targets, sources > 0, targets > 0, strict=True)
        ):
            from_, to = has.nonzero()[0], wants.nonzero()[0]
            to_targets = by_target[to]
            solved = transport(source[from_], target[to], to_targets[:, from_].T)
            costs[row] = solved.cost
            # The c-transform gives a potential to the absent ingredients too.
            potentials[row] = (
                to_targets - solved.target_potential.astype(to_targets.dtype)[:, None]
            ).min(axis=0)
        given = sources.sum(axis=1, keepdims=True)
        potentials -= (
            np.vecdot(potentials, sources)[:, None] / given
        )  # the chain rule through the scaling
        potentials *= targets.sum(axis=1, keepdims=True) / given
        ctx.save_for_backward(
            torch.as_tensor(potentials, dtype=predicted.dtype).to(predicted.device)
        )
        return torch.as_tensor(costs, dtype=predicted.dtype).to(predicted.device)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        return upstream[:, None] * ctx.saved_tensors[0], None, None
