"""Turns labelled rows into batches of token ids and tags."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import TypedDict

import torch
from tokenizers import Encoding, Tokenizer

from vocabulary import PADDING

LABELS = ["numero", "rep", "nom_voie", "code_postal", "nom_commune", "cedex", "arrondissement", "bp"]
TAGS = ["O", *(f"{prefix}-{label}" for label in LABELS for prefix in "BI")]
OUTSIDE = 0
IGNORED = -100
MAX_TOKENS = 512
FIRST_POSITION = PADDING + 1
JUMPING_ROWS = 0.1
ROWS_SORTED_TOGETHER = 8192

Example = tuple[list[int], list[int]]


class Row(TypedDict):
    text: str
    spans: dict[str, tuple[int, int]]


def tags_of(encoding: Encoding, row: Row) -> list[int]:
    """Tags the two markers and the first token of each word, which is all that decoding reads."""
    begin_tag_at = [OUTSIDE] * len(row["text"])
    for label, (start, end) in row["spans"].items():
        begin_tag_at[start:end] = [TAGS.index(f"B-{label}")] * (end - start)
    tags, previous = [OUTSIDE], OUTSIDE
    offsets = encoding.offsets
    for index, token in enumerate(encoding.tokens[1:-1], start=1):
        if token[0] not in "Ġ-":
            tags.append(IGNORED)
            continue
        # The space before a word lies outside it, and may be a token of its own.
        _, end = offsets[index + 1 if token == "Ġ" else index]
        begin_tag = begin_tag_at[end - 1]
        tags.append(begin_tag + 1 if begin_tag == previous != OUTSIDE else begin_tag)
        previous = begin_tag
    return [*tags, OUTSIDE]


def batches(rows: Iterator[Row], tokenizer: Tokenizer, tokens: int) -> Iterator[dict[str, torch.Tensor]]:
    """Batches of about `tokens` tokens, each of rows alike in length so that little is padding."""
    while pool := list(islice(rows, ROWS_SORTED_TOGETHER)):
        encodings = tokenizer.encode_batch([row["text"] for row in pool])
        examples = [(e.ids, tags_of(e, row)) for e, row in zip(encodings, pool, strict=True) if len(e) <= MAX_TOKENS]
        groups: list[list[Example]] = [[]]
        for example in sorted(examples, key=lambda example: len(example[0])):
            if groups[-1] and (len(groups[-1]) + 1) * len(example[0]) > tokens:
                groups.append([])
            groups[-1].append(example)
        random.shuffle(groups)
        yield from map(padded, groups)


def padded(examples: list[Example]) -> dict[str, torch.Tensor]:
    length = max(len(ids) for ids, _ in examples)
    input_ids = torch.tensor([ids + [PADDING] * (length - len(ids)) for ids, _ in examples])
    labels = torch.tensor([tags + [IGNORED] * (length - len(tags)) for _, tags in examples])
    return {
        "input_ids": input_ids,
        "attention_mask": input_ids != PADDING,
        "position_ids": positions(len(examples), length),
        "labels": labels,
    }


def positions(rows: int, length: int) -> torch.Tensor:
    """Some rows jump ahead after the begin marker, which trains late positions at the cost of a short text."""
    jumps = torch.randint(MAX_TOKENS - length + 1, (rows, 1)) * (torch.rand(rows, 1) < JUMPING_ROWS)
    steps = torch.arange(length)
    return FIRST_POSITION + steps + jumps * (steps > 0)
