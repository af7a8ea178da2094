"""Packs examples side by side into lanes, so that batches have few shapes and next to no padding."""

import random
from argparse import Namespace
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from examples import Example, training_examples
from vocabulary import BEGIN, PADDING

IGNORED = -100
# The tag of a word that is `O` or has a secondary label, in a row that does not mark those.
UNMARKED = -1
MAX_TOKENS = 512
FIRST_POSITION = PADDING + 1
# Attention costs a lane's width for each token, so only long examples go into wide lanes.
LANE_WIDTHS = (32, 64, 192, MAX_TOKENS)
JUMPING_EXAMPLES = 0.1


class Batch(NamedTuple):
    """Each is `[lane][token]`."""

    ids: torch.Tensor
    types: torch.Tensor
    tags: torch.Tensor
    positions: torch.Tensor
    # Which example a token belongs to, counting from 1. Padding is 0.
    owners: torch.Tensor

    def examples(self) -> int:
        return int((self.ids == BEGIN).sum())

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


@dataclass
class Feed(IterableDataset[Batch]):
    args: Namespace
    first_step: int

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return batches(
            training_examples(self.args, self.first_step, worker.id if worker else 0), self.args.batch_tokens
        )


def training_batches(args: Namespace, first_step: int) -> Iterable[Batch]:
    return DataLoader(Feed(args, first_step), batch_size=None, num_workers=args.workers)


def batches(examples: Iterable[Example], tokens: int) -> Iterator[Batch]:
    waiting: dict[int, list[Example]] = {width: [] for width in LANE_WIDTHS}
    waiting_tokens = dict.fromkeys(LANE_WIDTHS, 0)
    for example in examples:
        width = LANE_WIDTHS[bisect_left(LANE_WIDTHS, len(example))]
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
    """Also returns the examples that found no room."""
    lanes = max(1, tokens // width)
    places = list(first_cells(map(len, examples), lanes, width))
    packed = [example for example, place in zip(examples, places, strict=True) if place is not None]
    lengths = np.array([len(example) for example in packed])
    owners = np.repeat(np.arange(len(packed)), lengths)
    offsets = np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]
    positions = FIRST_POSITION + offsets + jumps(lengths)[owners] * (offsets > 0)

    cells = np.tile([[PADDING], [0], [IGNORED], [PADDING], [0]], lanes * width)
    filled = np.array([place for place in places if place is not None])[owners] + offsets
    cells[:, filled] = *np.concatenate(packed).T, positions, owners + 1
    left_over = [example for example, place in zip(examples, places, strict=True) if place is None]
    return Batch(*torch.from_numpy(cells).view(-1, lanes, width)), left_over


def first_cells(lengths: Iterable[int], lanes: int, width: int) -> Iterator[int | None]:
    """Puts each example in the fullest lane with room for it, if there is one."""
    lanes_by_room: list[list[int]] = [*([] for _ in range(width)), list(range(lanes))]
    for length in lengths:
        for room in range(length, width + 1):
            if lanes_by_room[room]:
                lane = lanes_by_room[room].pop()
                lanes_by_room[room - length].append(lane)
                yield (lane + 1) * width - room
                break
        else:
            yield None


def jumps(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Some examples jump ahead after the begin marker, which trains late positions at the cost of a short text."""
    dice = np.random.default_rng(random.getrandbits(64))
    return dice.integers(MAX_TOKENS - lengths, endpoint=True) * (dice.random(len(lengths)) < JUMPING_EXAMPLES)
