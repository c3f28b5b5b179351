"""Training the default method. Only its two small networks depend on the groups."""

from typing import TypeVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from pita_core.curation.snapshot import Snapshot
from pita_core.curation.vectors import unit
from pita_core.hashing import name_for
from pita_core.model.default.kernel import LANDMARKS, Evidence
from pita_core.model.default.network import Default, Slots
from pita_core.model.examples import Examples, dense
from pita_core.model.fitting import Lesson, Schedule, Stages
from pita_core.model.predictor import in_batches
from pita_core.model.wasserstein import WassersteinLoss

Columns = TypeVar("Columns", Evidence, Slots)

_STEPS = 240  # for each network, so a larger data set needs fewer epochs
_BATCH, _RATE = 128, 1e-2
_COVERAGE_COUNTS = 0.3  # beside IOU, in choosing the threshold
_BLOCK = 512


def train_default(
    examples: Examples, snapshot: Snapshot, features: Tensor, encoder: str, stages: Stages
) -> Default:
    device, distances = stages.device, snapshot.distances
    fit, held_back = examples.fit_and_held_back()
    rows = torch.cat([fit, held_back])
    kernel_key = name_for("kernel", encoder, examples.amounts_key)
    key = stages.key("detection", kernel_key, distances.group)
    model = Default(
        features.shape[1], len(distances), min(LANDMARKS, len(rows)), snapshot.word.shape[1]
    )
    model.group = torch.from_numpy(distances.group)
    model.units = torch.from_numpy(unit(snapshot.word))
    evidence = _out_of_fold(
        model.to(device), kernel_key, examples, features, rows.to(device), stages
    )

    # From here on, rows are numbered as in `rows`.
    amounts = examples.amounts[rows.numpy()]
    every = torch.arange(len(rows), device=device)
    fit, held_back = every[: len(fit)].cpu(), every[len(fit) :].cpu()
    schedule = Schedule(
        _RATE,
        _BATCH,
        epochs=int(np.clip(_STEPS * _BATCH // len(fit), 3, 10)),
        patience=10,
        decays=True,
    )
    with torch.no_grad():
        slots = Slots(
            *map(
                torch.cat,
                zip(
                    *(model.slots(_some(evidence, block)) for block in every.split(_BLOCK)),
                    strict=True,
                ),
            )
        )

    def in_true_dish(block: Tensor) -> Tensor:
        present = (dense(amounts, block) > 0).float()
        counts = torch.zeros_like(present).index_add(1, model.group, present)
        return counts.gather(1, model.group[slots.places[block]]) > slots.rank[block]

    wanted = in_batches(in_true_dish, every, _BLOCK)

    def detection(block: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(
            model.detection_logits(_some(slots, block)), wanted[block].float()
        )

    stages.fit(key, Lesson("Detection", model.detector, detection, fit, held_back, schedule))
    chances = in_batches(
        lambda block: model.detection_logits(_some(slots, block)).sigmoid(), every, _BLOCK
    )
    sizes = torch.from_numpy(np.diff(amounts.indptr)).to(device)

    def worth(threshold: float) -> float:
        found = model.detected(_some(slots, held_back), chances[held_back], threshold)
        common = (found & wanted[held_back]).sum(dim=1)
        true = sizes[held_back]
        return float(
            (common / (true + found.sum(dim=1) - common) + _COVERAGE_COUNTS * common / true).mean()
        )

    model.threshold.fill_(max(np.arange(0.1, 0.6, 0.02).tolist(), key=worth))
    found = model.detected(slots, chances, model.threshold)
    signals = in_batches(
        lambda b: model.amount_signals(_some(evidence, b), _some(slots, b), chances[b], found[b]),
        every,
        _BLOCK,
    )
    wasserstein = WassersteinLoss(distances.block())

    def amount(block: Tensor) -> Tensor:
        loss: Tensor = wasserstein(
            model.grams(slots.places[block], signals[block], found[block]), dense(amounts, block)
        )
        return loss

    stages.fit(
        stages.key("amounts", key, snapshot.word),
        Lesson("Amounts", model.amounts, amount, fit, held_back, schedule),
    )
    return model.eval()


def _out_of_fold(
    model: Default, key: str, examples: Examples, features: Tensor, rows: Tensor, stages: Stages
) -> Evidence:
    """The networks learn from evidence as weak as it will be on new photos."""
    if stored := stages.cached(key):
        model.kernel.load_state_dict({name: stored[name] for name in model.kernel.state_dict()})
        return Evidence(*(stored[name].to(stages.device) for name in Evidence._fields))
    # On MPS the factorisations are not all implemented.
    device = stages.device if stages.device.type == "cuda" else torch.device("cpu")
    dishes = torch.tensor(examples.dish)[rows.cpu()].unique(return_inverse=True)[1]
    evidence = model.kernel.to(device).fit(
        features.to(device), examples.amounts, rows.to(device), dishes.to(device), stages.progress
    )
    stages.keep(key, model.kernel.to(stages.device).state_dict() | evidence._asdict())
    return Evidence(*(column.to(stages.device) for column in evidence))


def _some(columns: Columns, rows: Tensor) -> Columns:
    return type(columns)(*(column[rows] for column in columns))
