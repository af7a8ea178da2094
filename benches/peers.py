"""The same weights in ONNX Runtime and PyTorch, on one thread, each given its best."""

import random
import time
from collections.abc import Callable
from itertools import cycle, groupby
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import RobertaForTokenClassification

Ids = NDArray[np.int64]
Peer = Callable[[Ids], object]


class Unmasked(torch.nn.Module):
    """Every batch holds sequences of one length, so the peers pay for no padding and no mask."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        self.network = RobertaForTokenClassification.from_pretrained(
            model, dtype=torch.float32, attn_implementation="eager"
        )

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        roberta = self.network.roberta
        states = roberta.embeddings(ids, position_ids=torch.arange(2, 2 + ids.shape[1])[None])
        logits: torch.Tensor = self.network.classifier(roberta.encoder(states)[0])
        return logits


def peers(model: Path, scratch: Path) -> dict[str, list[Peer]]:
    """Each has one or more variants, of which the fastest counts."""
    torch.set_num_threads(1)
    network = Unmasked(model).eval().requires_grad_(False)
    sample = torch.randint(5, 9000, (2, 9))
    graphs = [scratch / "plain.onnx", scratch / "fused.onnx"]
    axes = {"ids": {0: "sequences", 1: "tokens"}}
    torch.onnx.export(network, (sample,), graphs[0], input_names=["ids"], dynamic_axes=axes, dynamo=False)
    config = network.network.config
    optimize_model(str(graphs[0]), "bert", config.num_attention_heads, config.hidden_size).save_model_to_file(graphs[1])
    for graph in graphs:
        floats = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(
            graph, graph.with_suffix(".int8"), op_types_to_quantize=["MatMul", "Attention"], extra_options=floats
        )
        other = torch.randint(5, 9000, (3, 14))
        np.testing.assert_allclose(np.array(session(graph)(other.numpy())), network.network(other).logits, atol=1e-2)

    network.network.set_attn_implementation("sdpa")
    return {
        "ONNX Runtime fp32": [session(graph) for graph in graphs],
        "ONNX Runtime int8": [session(graph.with_suffix(".int8")) for graph in graphs],
        "PyTorch": [torch.inference_mode()(lambda ids: network(torch.from_numpy(ids)))],
    }


def session(graph: Path) -> Peer:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    loaded = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda ids: loaded.run(None, {"ids": ids})[0]


def tokens_per_second(peer: Peer, sequences: list[list[int]], size: int, seconds: float) -> float:
    groups = [np.array(list(group)) for _, group in groupby(sorted(sequences, key=len), key=len)]
    batches = [group[at : at + size] for group in groups for at in range(0, len(group), size)]
    random.Random(0).shuffle(batches)
    peer(batches[0])
    coming = cycle(batches)
    tokens = 0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        peer(batch := next(coming))
        tokens += batch.size
    return tokens / elapsed
