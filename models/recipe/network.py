"""Makes, loads and saves the RoBERTa token classifier."""

import json
from argparse import Namespace
from pathlib import Path

import safetensors.torch
import torch
from tokenizers import Tokenizer
from transformers import RobertaConfig
from transformers import RobertaForTokenClassification as Network

from batches import FIRST_POSITION, MAX_TOKENS
from shortcuts import Shortcuts
from vocabulary import PADDING, SPECIAL_TOKENS

__all__ = ["Network", "add_labels", "load", "new", "save", "save_weights", "tags", "upgrade"]

PRIMARY_LABELS = ["numero", "rep", "nom_voie", "code_postal", "nom_commune", "cedex", "arrondissement", "bp"]
SECONDARY_LABELS = ["destinataire", "appartement", "batiment", "lieu_dit", "pays"]
LABELS = PRIMARY_LABELS + SECONDARY_LABELS
COUNTRIES = ["FR", "BE", "CH", "LU", "DE", "NL", "ES", "IT", "other"]
# These two must match src/country/gazetteer/hints.rs.
HINTS_VERSION = 2
TOKEN_TYPES = 160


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
        # Generated examples never repeat, so there is nothing for dropout to prevent.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        initializer_range=0.05,
        id2label={0: "O"},
    )
    network = Network(config)
    # Sinusoids let attention find a token's neighbours from the first step.
    positions = network.roberta.embeddings.position_embeddings.weight
    angles = torch.outer(torch.arange(len(positions)), torch.logspace(0, -2.5, (args.hidden + 1) // 2))
    positions.data = 0.1 * torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, : args.hidden].contiguous()
    return network


def upgrade(network: Network, query_countries: list[str]) -> None:
    """Gives a network the token types, labels and countries of the current format, keeping what it has learnt."""
    embeddings = network.roberta.embeddings
    if network.config.type_vocab_size != TOKEN_TYPES:
        types = embeddings.token_type_embeddings.weight.data[0].repeat(TOKEN_TYPES, 1)
        embeddings.token_type_embeddings = torch.nn.Embedding.from_pretrained(types, freeze=False)
    add_labels(network, LABELS)
    set_tags(network, [*tags(network), *(f"C-{country}" for country in COUNTRIES)])
    network.config.update(
        {
            "type_vocab_size": TOKEN_TYPES,
            "hints": HINTS_VERSION,
            "secondary_labels": SECONDARY_LABELS,
            "query_countries": query_countries,
        }
    )


def tags(network: Network) -> list[str]:
    return [tag for _, tag in sorted((network.config.id2label or {}).items())]


def add_labels(network: Network, labels: list[str]) -> list[str]:
    """Gives the head outputs for the labels that it lacks, and returns those."""
    known = tags(network)
    set_tags(network, [*known, *(f"{prefix}-{label}" for label in labels for prefix in "BI")])
    return [label for label in labels if f"B-{label}" not in known]


def set_tags(network: Network, wanted: list[str]) -> None:
    """Known tags keep their weights, and new ones start as a less likely `O`. Countries must come last."""
    ordered = sorted(dict.fromkeys(wanted), key=lambda tag: tag.startswith("C-"))
    known = tags(network)
    rows = [known.index(tag if tag in known else "O") for tag in ordered]
    head = torch.nn.Linear(network.config.hidden_size, len(ordered))
    head.weight.data = network.classifier.weight.data[rows]
    head.bias.data = network.classifier.bias.data[rows] - torch.tensor([float(tag not in known) for tag in ordered])
    network.classifier = head
    network.config.id2label = dict(enumerate(ordered))
    network.config.label2id = {tag: index for index, tag in enumerate(ordered)}


def load(directory: Path) -> Network:
    return Network.from_pretrained(directory, dtype=torch.float32, local_files_only=True)


def save(network: Network, tokenizer: Tokenizer, shortcuts: Shortcuts, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    network.config.dtype = torch.float16
    network.config.save_pretrained(directory)
    tokenizer.save(str(directory / "tokenizer.json"), pretty=False)
    # Left to itself, `AutoTokenizer` would build RoBERTa's stock tokenizer, which folds nothing.
    loader = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": SPECIAL_TOKENS[PADDING]}
    (directory / "tokenizer_config.json").write_text(json.dumps(loader) + "\n")
    save_weights(network, shortcuts, directory)


def save_weights(network: Network, shortcuts: Shortcuts, directory: Path) -> None:
    weights = {name: weight.half().cpu() for name, weight in network.state_dict().items()}
    unfinished = directory / "model.safetensors.part"
    # `save_file` would make a file that only its owner can read.
    unfinished.write_bytes(safetensors.torch.save(weights, metadata={"format": "pt"} | shortcuts.metadata()))
    unfinished.replace(directory / "model.safetensors")
