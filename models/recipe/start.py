"""Writes the model directory that a run starts with: a new model, a warm-started one, or a copy to fine-tune."""

import shutil
import sys
from argparse import Namespace
from copy import deepcopy
from pathlib import Path

import torch
from tokenizers import Tokenizer

import examples
import network
from network import Network
from optimiser import Optimiser
from options import MODELS
from run import GAZETTEER, PLACE_FILES, Progress, save_checkpoint
from shortcuts import Shortcuts
from vocabulary import SPECIAL_TOKENS, train_tokenizer, with_current_folding


def start(args: Namespace) -> None:
    """`synth` needs the directory, even untrained, to encode examples."""
    if args.output.exists() and any(args.output.iterdir()):
        sys.exit(f"{args.output} is not empty; name a new directory")
    labels = examples.given_labels(args)
    if args.start_from:
        tokenizer = load_tokenizer(args.start_from)
        student = network.load(args.start_from)
        shortcuts = Shortcuts.load(args.start_from)
    else:
        tokenizer = new_tokenizer(args)
        student = warm_started(args, tokenizer) if args.warm_start else network.new(args, tokenizer.get_vocab_size())
        network.upgrade(student, args.query_countries.upper().split(","))
        shortcuts = Shortcuts(args.exit_confidence if args.exit_confidence < 1 else None, int8=True)
    if new_labels := network.add_labels(student, labels):
        print(f"new labels: {', '.join(new_labels)}", file=sys.stderr)
    network.save(student, tokenizer, shortcuts, args.output)
    save_checkpoint(args, student, Optimiser(student, args.bf16), Progress())
    for name, path in place_files(args, student).items():
        shutil.copyfile(path, args.output / name)


def place_files(args: Namespace, student: Network) -> dict[str, Path]:
    """A model that takes hints gets its own gazetteer, so that a later release's cannot change its answers."""
    files = {GAZETTEER: MODELS / "small" / GAZETTEER} if hasattr(student.config, "hints") else {}
    if args.start_from:
        files |= {name: args.start_from / name for name in PLACE_FILES if (args.start_from / name).exists()}
    if args.gazetteer:
        files[GAZETTEER] = args.gazetteer
    return files


def load_tokenizer(directory: Path) -> Tokenizer:
    return Tokenizer.from_file(str(directory / "tokenizer.json"))


def new_tokenizer(args: Namespace) -> Tokenizer:
    if source := args.teacher or (None if args.new_vocabulary else args.warm_start):
        return with_current_folding(load_tokenizer(source))
    return train_tokenizer(examples.training_texts(args, args.vocabulary_rows), args.vocabulary)


def warm_started(args: Namespace, tokenizer: Tokenizer) -> Network:
    student = network.load(args.warm_start)
    if args.keep_layers:
        layers = student.roberta.encoder.layer
        if not set(args.keep_layers) <= set(range(len(layers))):
            sys.exit(f"--keep-layers: {args.warm_start} has layers 0 to {len(layers) - 1}")
        student.roberta.encoder.layer = torch.nn.ModuleList(deepcopy(layers[number]) for number in args.keep_layers)
        student.config.num_hidden_layers = len(args.keep_layers)
    change_vocabulary(student, load_tokenizer(args.warm_start), tokenizer)
    return student


def change_vocabulary(student: Network, old: Tokenizer, new: Tokenizer) -> None:
    """Each piece starts from the mean of the pieces that the old vocabulary cuts it into."""
    embeddings = student.roberta.embeddings.word_embeddings
    rows = []
    for piece, index in sorted(new.get_vocab().items(), key=lambda item: item[1]):
        old_ids = [index] if piece in SPECIAL_TOKENS else [token.id for token in old.model.tokenize(piece)]
        rows.append(embeddings.weight.data[old_ids].mean(0))
    embeddings.weight.data = torch.stack(rows)
    embeddings.num_embeddings = len(rows)
    student.config.vocab_size = len(rows)
