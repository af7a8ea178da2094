"""RoBERTa's forward pass over packed lanes. It computes what `transformers` does, in less time on a CPU."""

from typing import cast

import torch
from torch.nn.functional import gelu, linear
from transformers.models.roberta.modeling_roberta import RobertaLayer

from batches import Batch
from network import Network


def logits(network: Network, batch: Batch, bf16: bool) -> torch.Tensor:
    """`[token][tag]`. The mask keeps the examples that share a lane from seeing each other."""
    mask = torch.where(batch.owners[:, None, :, None] == batch.owners[:, None, None, :], 0.0, -1e4)
    activation = quick_gelu if bf16 else gelu
    heads = network.config.num_attention_heads
    embeddings = network.roberta.embeddings
    with torch.autocast(batch.ids.device.type, torch.bfloat16, enabled=bf16):
        states = embeddings.LayerNorm(
            embeddings.word_embeddings(batch.ids)
            + embeddings.token_type_embeddings(batch.types)
            + embeddings.position_embeddings(batch.positions)
        )
        for layer in cast(list[RobertaLayer], network.roberta.encoder.layer):
            states = layer.attention.output(attend(layer.attention.self, heads, states, mask), states)
            states = layer.output(activation(layer.intermediate.dense(states)), states)
        scores: torch.Tensor = network.classifier(states)
    return scores.float().flatten(0, 1)


def attend(attention: torch.nn.Module, heads: int, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """One product gives queries, keys and values. On lanes this short, plain attention beats the fused kind."""
    projections = [getattr(attention, name) for name in ("query", "key", "value")]
    weight = torch.cat([projection.weight for projection in projections])
    bias = torch.cat([projection.bias for projection in projections])
    projected = linear(states, weight, bias).unflatten(-1, (3, heads, -1))
    queries, keys, values = projected.permute(2, 0, 3, 1, 4).contiguous()
    scores = queries @ keys.mT * queries.shape[-1] ** -0.5 + mask
    attended: torch.Tensor = scores.softmax(-1) @ values
    return attended.transpose(1, 2).flatten(2)


def quick_gelu(values: torch.Tensor) -> torch.Tensor:
    """The tanh approximation, as a sigmoid. It is within 0.0005 of GELU, and five times as fast as `erf`."""
    return values * torch.sigmoid(1.5957691 * (values + 0.044715 * values**3))
