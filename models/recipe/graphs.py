"""Replays a training step as a CUDA graph. On models this small, a GPU would otherwise wait for Python."""

from collections import Counter
from collections.abc import Callable

import torch

from batches import Batch

# Compiling, and the first use of each library, cannot be recorded.
STEPS_BEFORE_RECORDING = 2


class GraphedStep:
    """Keeps a graph for each shape of batch, with the batch that it reads."""

    def __init__(self, step: Callable[[Batch], None]) -> None:
        self.step = step
        self.stream = torch.cuda.Stream()
        self.seen: Counter[torch.Size] = Counter()
        self.graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Batch]] = {}

    def __call__(self, batch: Batch) -> None:
        shape = batch.ids.shape
        self.seen[shape] += 1
        if self.seen[shape] <= STEPS_BEFORE_RECORDING:
            self.warm_up(batch)
            return
        if shape not in self.graphs:
            self.graphs[shape] = self.record(batch)
        graph, inputs = self.graphs[shape]
        for place, values in zip(inputs, batch, strict=True):
            place.copy_(values)
        graph.replay()

    def warm_up(self, batch: Batch) -> None:
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            self.step(batch)
        torch.cuda.synchronize()

    def record(self, batch: Batch) -> tuple[torch.cuda.CUDAGraph, Batch]:
        graph = torch.cuda.CUDAGraph()
        # The data loader's thread goes on calling CUDA meanwhile.
        with torch.cuda.graph(graph, stream=self.stream, capture_error_mode="thread_local"):
            self.step(batch)
        return graph, batch
