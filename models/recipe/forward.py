"""RoBERTa's forward pass over packed lanes. It computes what `transformers` does, in less time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import torch
from torch.nn import Linear
from torch.nn.functional import gelu, linear
from transformers.models.roberta.modeling_roberta import RobertaLayer

from batches import Batch
from network import Network
from shortcuts import LARGEST_INPUT, LARGEST_WEIGHT, rounded

WIDEST_COMPILED_LANE = 64


@dataclass(frozen=True)
class Arithmetic:
    bf16: bool = False
    # Rounds the operands of each product as the CPU will, so that the model learns to bear it.
    int8: bool = False
    compiled: bool = False

    def product(self, inputs: torch.Tensor, *parts: Linear) -> torch.Tensor:
        """The outputs of all the parts, side by side."""
        weight = torch.cat([part.weight for part in parts])
        if self.int8:
            inputs, weight = rounded(inputs, LARGEST_INPUT), rounded(weight, LARGEST_WEIGHT)
        return linear(inputs, weight, torch.cat([part.bias for part in parts]))


def logits(network: Network, batch: Batch, arithmetic: Arithmetic) -> Iterator[torch.Tensor]:
    """`[token][tag]` after each layer, all from the one classifier. The last are those of `transformers`."""
    # It keeps the examples that share a lane from seeing each other.
    mask = torch.where(batch.owners[:, None, :, None] == batch.owners[:, None, None, :], 0.0, -1e4)
    embeddings = network.roberta.embeddings
    states = embeddings.LayerNorm(
        embeddings.word_embeddings(batch.ids)
        + embeddings.token_type_embeddings(batch.types)
        + embeddings.position_embeddings(batch.positions)
    )
    # All layers share what is compiled, but each lane width has its own, and the wide ones are too rare to repay it.
    is_compiled = arithmetic.compiled and batch.ids.shape[1] <= WIDEST_COMPILED_LANE and torch.is_grad_enabled()
    run = compiled_layer if is_compiled else run_layer
    for layer in cast(list[RobertaLayer], network.roberta.encoder.layer):
        states, scores = run(layer, network.classifier, states, mask, arithmetic)
        yield scores


def run_layer(
    layer: RobertaLayer, classifier: Linear, states: torch.Tensor, mask: torch.Tensor, arithmetic: Arithmetic
) -> tuple[torch.Tensor, torch.Tensor]:
    """The new states, and their logits."""
    product = arithmetic.product
    activation = quick_gelu if arithmetic.bf16 else gelu
    attention, merge = layer.attention.self, layer.attention.output
    with torch.autocast(states.device.type, torch.bfloat16, enabled=arithmetic.bf16):
        projected = product(states, attention.query, attention.key, attention.value)
        context = attend(projected, attention.num_attention_heads, mask)
        states = merge.LayerNorm(states + product(context, merge.dense))
        wide = activation(product(states, layer.intermediate.dense))
        states = layer.output.LayerNorm(states + product(wide, layer.output.dense))
        return states, product(states, classifier).float().flatten(0, 1)


# It is compiled at its first call.
compiled_layer = torch.compile(run_layer, dynamic=False)


def attend(projected: torch.Tensor, heads: int, mask: torch.Tensor) -> torch.Tensor:
    """On lanes this short, plain attention beats the fused kind."""
    queries, keys, values = projected.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
    scores = queries @ keys.mT * queries.shape[-1] ** -0.5 + mask
    attended: torch.Tensor = scores.softmax(-1) @ values
    return attended.transpose(1, 2).flatten(2)


def quick_gelu(values: torch.Tensor) -> torch.Tensor:
    """The tanh approximation, as a sigmoid. It is within 0.0005 of GELU, and five times as fast as `erf`."""
    return values * torch.sigmoid(1.5957691 * (values + 0.044715 * values**3))
