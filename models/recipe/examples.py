"""Runs `facteur synth`, which writes, tokenises and tags the examples."""

import json
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from options import MODELS
from vocabulary import END

# `[token][id, type, tag]`, with the two markers.
Example = NDArray[np.int32]
LABEL_SEARCH_ROWS = 200_000
HARD_ROWS = MODELS / "recipe/hard.jsonl"
HARD_ROWS_RATE = 0.005
TOKEN_VALUES = 3
READ_AHEAD_BYTES = 4 * TOKEN_VALUES << 16


class Row(TypedDict):
    text: str
    fields: dict[str, str]


def training_texts(args: Namespace, count: int) -> Iterator[str]:
    return (row["text"] for row in rows(args, "--split=training", f"--count={count}"))


def given_labels(args: Namespace) -> list[str]:
    """Those of `--rows`, on both sides of the split. `synth` reads the file, and so checks it too."""
    if not args.rows:
        return []
    only_given = Namespace(**vars(args) | {"rows_rate": 1})
    return sorted({label for row in rows(only_given, f"--count={LABEL_SEARCH_ROWS}") for label in row["fields"]})


def rows(args: Namespace, *flags: str) -> Iterator[Row]:
    return map(json.loads, b"".join(synth(args, *flags)).splitlines())


def training_examples(args: Namespace, first_step: int, worker: int) -> Iterator[Example]:
    # A resumed run must not see its first examples again, nor a worker those of another.
    flags = ["--split=training", f"--seed={worker * 10**15 + args.seed * 10**9 + first_step + 1}"]
    return encoded(args, *flags, *([f"--judge={args.judge}"] if args.judge else []))


def validation_examples(args: Namespace, count: int) -> Iterator[Example]:
    return encoded(args, "--split=validation", f"--count={count}")


def encoded(args: Namespace, *flags: str) -> Iterator[Example]:
    unfinished = np.empty((0, TOKEN_VALUES), np.int32)
    for block in synth(args, f"--encode-for={args.output}", *flags):
        tokens = np.concatenate([unfinished, np.frombuffer(block, "<i4").reshape(-1, TOKEN_VALUES)])
        bounds = [0, *(np.flatnonzero(tokens[:, 0] == END) + 1).tolist()]
        yield from (tokens[start:end] for start, end in pairwise(bounds))
        unfinished = tokens[bounds[-1] :]


def facteur(args: Namespace) -> list[str]:
    cargo = ["cargo", "run", "--quiet", "--release", f"--manifest-path={MODELS.parent / 'Cargo.toml'}", "--"]
    return [args.facteur] if args.facteur else cargo


def source_flags(args: Namespace) -> Iterator[str]:
    yield f"--abroad-rate={args.abroad_rate}"
    if args.lists:
        yield f"--lists={args.lists}"
    if args.countries:
        yield f"--countries={args.countries}"
    if args.rows:
        yield from (f"--rows={args.rows}", f"--rows-rate={args.rows_rate}")
    yield from (f"--rows={HARD_ROWS}", f"--rows-rate={HARD_ROWS_RATE}")


def synth(args: Namespace, *flags: str) -> Iterator[bytes]:
    """Reads the next block while the caller trains on this one, so that the optimiser never waits."""
    command = [*facteur(args), "synth", *flags, *source_flags(args), "--", *args.addresses]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process, ThreadPoolExecutor(1) as reader:
        assert process.stdout
        coming = reader.submit(process.stdout.read, READ_AHEAD_BYTES)
        while block := coming.result():
            coming = reader.submit(process.stdout.read, READ_AHEAD_BYTES)
            yield block
    if process.returncode:
        sys.exit("facteur synth failed")
