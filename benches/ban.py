"""Reads a CSV file of the Base Adresse Nationale, plain or gzipped."""

import csv
import gzip
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO, TypeVar

Item = TypeVar("Item")

SAMPLED_ADDRESSES = 200_000
# The number that marks a place with no numbers.
NO_NUMBER = "99999"


def open_base(path: Path) -> TextIO:
    return gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8")


def read_addresses(path: Path) -> Iterator[dict[str, str]]:
    with open_base(path) as file:
        yield from csv.DictReader(file, delimiter=";")


def random_sample(items: Iterable[Item]) -> list[Item]:
    """In random order, and the same at each run. Only the sample is held in memory."""
    dice = random.Random(0)
    sample = []
    for count, item in enumerate(items, start=1):
        if count <= SAMPLED_ADDRESSES:
            sample.append(item)
        elif (place := int(dice.random() * count)) < SAMPLED_ADDRESSES:
            sample[place] = item
    dice.shuffle(sample)
    return sample


def street_id(address_id: str) -> str:
    """`75109_9753_00001` gives `75109_9753`."""
    return "_".join(address_id.split("_")[:2])


def without_arrondissement(town: str) -> str:
    return re.sub(r" [0-9].*", "", town)
