"""Packs examples side by side into lanes, so that batches have few shapes and next to no padding."""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch

from examples import Example
from vocabulary import BEGIN, PADDING

IGNORED = -100
MAX_TOKENS = 512
FIRST_POSITION = PADDING + 1
# Attention costs a lane's width for each token, so only long examples go into wide lanes.
LANE_WIDTHS = (32, 64, 192, MAX_TOKENS)
JUMPING_EXAMPLES = 0.1


class Batch(NamedTuple):
    """Each is `[lane][token]`."""

    ids: torch.Tensor
    tags: torch.Tensor
    positions: torch.Tensor
    # Which example a token belongs to, counting from 1. Padding is 0.
    owners: torch.Tensor

    def examples(self) -> int:
        return int((self.ids == BEGIN).sum())

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


def batches(examples: Iterable[Example], tokens: int) -> Iterator[Batch]:
    waiting: dict[int, list[Example]] = {width: [] for width in LANE_WIDTHS}
    waiting_tokens = dict.fromkeys(LANE_WIDTHS, 0)
    for example in examples:
        width = next(width for width in LANE_WIDTHS if len(example) <= width)
        waiting[width].append(example)
        waiting_tokens[width] += len(example)
        # The surplus holds short examples to fill the ends of the lanes with.
        if waiting_tokens[width] > 1.2 * tokens:
            batch, waiting[width] = pack(waiting[width], tokens, width)
            waiting_tokens[width] = sum(map(len, waiting[width]))
            yield batch
    for width, rest in waiting.items():
        while rest:
            batch, rest = pack(rest, tokens, width)
            yield batch


def pack(examples: list[Example], tokens: int, width: int) -> tuple[Batch, list[Example]]:
    """Puts each example in the first lane with room for it, and returns those that found none."""
    filled = [0] * max(1, tokens // width)
    cells = np.empty((len(filled), width, 4), np.int64)
    cells[:] = PADDING, IGNORED, PADDING, 0
    left_over = []
    for owner, example in enumerate(examples, start=1):
        length = len(example)
        lane = next((lane for lane, used in enumerate(filled) if used + length <= width), None)
        if lane is None:
            left_over.append(example)
            continue
        place = cells[lane, filled[lane] : filled[lane] + length]
        place[:, :2], place[:, 2], place[:, 3] = example, positions(length), owner
        filled[lane] += length
    return Batch(*(part.contiguous() for part in torch.from_numpy(cells).unbind(-1))), left_over


def positions(length: int) -> Example:
    """Some examples jump ahead after the begin marker, which trains late positions at the cost of a short text."""
    steps = np.arange(FIRST_POSITION, FIRST_POSITION + length, dtype=np.int32)
    if random.random() < JUMPING_EXAMPLES:
        steps[1:] += random.randint(0, MAX_TOKENS - length)
    return steps
