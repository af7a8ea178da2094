"""Makes, runs and saves the RoBERTa token classifier."""

import json
from argparse import Namespace
from pathlib import Path

import safetensors.torch
import torch
from tokenizers import Tokenizer
from transformers import RobertaConfig
from transformers import RobertaForTokenClassification as Network

from batches import FIRST_POSITION, MAX_TOKENS, Batch
from vocabulary import PADDING, SPECIAL_TOKENS

__all__ = ["LABELS", "Network", "add_labels", "load", "logits", "new", "save", "save_weights"]

LABELS = ["numero", "rep", "nom_voie", "code_postal", "nom_commune", "cedex", "arrondissement", "bp"]


def new(args: Namespace, vocabulary: int) -> Network:
    config = RobertaConfig(
        architectures=["RobertaForTokenClassification"],
        vocab_size=vocabulary,
        num_hidden_layers=args.layers,
        num_attention_heads=args.heads,
        hidden_size=args.hidden,
        intermediate_size=args.feed_forward,
        max_position_embeddings=FIRST_POSITION + MAX_TOKENS,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
        # No example is seen twice, so there is nothing for dropout to prevent.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        initializer_range=0.05,
        id2label={0: "O"},
    )
    network = Network(config)
    add_labels(network, LABELS)
    # Sinusoids let attention find a token's neighbours from the first step.
    positions = network.roberta.embeddings.position_embeddings.weight
    angles = torch.outer(torch.arange(len(positions)), torch.logspace(0, -2.5, (args.hidden + 1) // 2))
    positions.data = 0.1 * torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, : args.hidden].contiguous()
    return network


def add_labels(network: Network, labels: list[str]) -> list[str]:
    """Gives the head outputs for the labels that it lacks, and returns those."""
    known = [tag for _, tag in sorted((network.config.id2label or {}).items())]
    tags = list(dict.fromkeys([*known, *(f"{prefix}-{label}" for label in labels for prefix in "BI")]))
    head = torch.nn.Linear(network.config.hidden_size, len(tags))
    head.weight.data[: len(known)] = network.classifier.weight.data
    head.bias.data[: len(known)] = network.classifier.bias.data
    network.classifier = head
    network.config.id2label = dict(enumerate(tags))
    network.config.label2id = {tag: index for index, tag in enumerate(tags)}
    return [label for label in labels if f"B-{label}" not in known]


def load(directory: Path) -> Network:
    # On lanes this short, plain attention is faster than the fused kind.
    return Network.from_pretrained(directory, dtype=torch.float32, attn_implementation="eager", local_files_only=True)


def logits(network: Network, batch: Batch, bf16: bool) -> torch.Tensor:
    """`[token][tag]`. The mask keeps the examples that share a lane from seeing each other."""
    mask = torch.where(batch.owners[:, None, :, None] == batch.owners[:, None, None, :], 0.0, -1e4)
    with torch.autocast(batch.ids.device.type, torch.bfloat16, enabled=bf16):
        scores: torch.Tensor = network(input_ids=batch.ids, position_ids=batch.positions, attention_mask=mask).logits
    return scores.float().flatten(0, 1)


def save(network: Network, tokenizer: Tokenizer, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    network.config.dtype = torch.float16
    network.config.save_pretrained(directory)
    tokenizer.save(str(directory / "tokenizer.json"), pretty=False)
    # Left to itself, `AutoTokenizer` would build RoBERTa's stock tokenizer, which folds nothing.
    loader = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": SPECIAL_TOKENS[PADDING]}
    (directory / "tokenizer_config.json").write_text(json.dumps(loader) + "\n")
    save_weights(network, directory)


def save_weights(network: Network, directory: Path) -> None:
    weights = {name: weight.half().cpu() for name, weight in network.state_dict().items()}
    unfinished = directory / "model.safetensors.part"
    # `save_file` would make a file that only its owner can read.
    unfinished.write_bytes(safetensors.torch.save(weights, metadata={"format": "pt"}))
    unfinished.replace(directory / "model.safetensors")
