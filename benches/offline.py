"""Measures the offline geocoder, and prints the figures of docs/offline-geocoding.md.

python benches/offline.py build adresses.csv.gz WORK
python benches/offline.py speed adresses.csv.gz WORK --addok http://127.0.0.1:7878/search
python benches/offline.py accuracy adresses.csv.gz WORK --addok http://127.0.0.1:7878/search --rows real.jsonl
"""

import argparse
import csv
import random
import re
import statistics
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ban import open_base, random_sample, street_id, without_arrondissement
from harness import (
    FACTEUR,
    Json,
    argument_parser,
    build,
    json_lines,
    measure,
    on_core,
    read_rows,
    read_texts,
    write_rows,
    write_table,
    write_texts,
)

ABSENT_ROWS = 20_000
ROWS_TIMED_ON_ADDOK = 500
TIMED_RUNS = 3
DRAWN_SETS = ["clean", "roughened", "absent", "absent-roughened"]


class Address(NamedTuple):
    """Named as the BAN's columns are."""

    id: str
    numero: str
    rep: str
    nom_voie: str
    code_postal: str
    code_insee: str
    nom_commune: str

    def text(self) -> str:
        town = without_arrondissement(self.nom_commune)
        return f"{self.numero}{self.rep} {self.nom_voie} {self.code_postal} {town}"


def arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("measure", choices=["build", "speed", "accuracy"])
    parser.add_argument("addresses", type=Path, help="a CSV file of the BAN, plain or gzipped")
    parser.add_argument("work", type=Path, help="a folder that keeps the index and the rows between runs")
    parser.add_argument("--addok", help="the URL of an addok of your own that holds the same addresses")
    parser.add_argument("--rows", type=Path, nargs="+", default=[], help="JSON lines with a text and its right id")
    parser.add_argument("--sets", choices=DRAWN_SETS, nargs="*", default=DRAWN_SETS, help="drawn from the addresses")
    parser.add_argument("--count", type=int, default=5000, help="the most rows of each set to score")
    parser.add_argument("--facteur", type=Path, help="the binary to measure; by default a release one is built")
    return parser.parse_args()


def read_base(path: Path) -> tuple[list[Address], dict[str, set[str]]]:
    """Random addresses in random order, and the names of the streets of each postcode and town's name."""
    streets = defaultdict(set)

    def rows() -> Iterator[tuple[str, ...]]:
        with open_base(path) as file:
            header = next(file).rstrip().split(";")
            positions = [header.index(column) for column in Address._fields]
            pick, splits = itemgetter(*positions), max(positions) + 1
            for line in file:
                # Three times as fast as the csv module, and the BAN seldom quotes.
                cells = pick(line.split(";", splits))
                *_, street, postcode, _, town = cells
                streets[postcode, town].add(street)
                yield cells

    sample = random_sample(rows())
    by_place: dict[str, set[str]] = defaultdict(set)
    for (postcode, town), names in streets.items():
        for key in place_keys(postcode, town):
            by_place[key].update(map(letters, names))
    addresses = map(Address._make, sample)
    # Higher numbers are the land registry's, and are not written on houses.
    return [address for address in addresses if address.numero.isdigit() and 0 < int(address.numero) < 5000], by_place


@cache
def letters(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.lower().replace("œ", "oe")).encode("ascii", "ignore").decode()
    return re.sub(r"\W", "", re.sub(r"\bst(e?)\b", r"saint\1", plain))


def place_keys(postcode: str, town: str) -> list[str]:
    """A roughened text may keep only one of the two."""
    return [postcode, letters(without_arrondissement(town))]


def outcome(row: Json, place: Json) -> str:
    """`right`, `wrong`, or the reason why it is not trusted. A row with no id has no right position."""
    if not place.get("trusted"):
        return str(place.get("reason", "not_found"))
    is_right = place["id"] == row.get("id") and set(row.get("changes", [])) <= set(place["changes"])
    return "right" if is_right else "wrong"


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.work: Path = args.work
        self.facteur = str(args.facteur or FACTEUR)
        self.index = self.work / "addresses.index"

    def build_index(self) -> None:
        run = measure([self.facteur, "index", str(self.args.addresses), f"--output={self.index}"])
        print(f"index: {self.index.stat().st_size / 1e6:.0f} MB, built in {run.seconds:.1f} s", end=" ")
        print(f"({run.cpu_seconds:.1f} s of CPU) within {run.peak_mebibytes:.0f} MiB")

    def drawn_set(self, name: str) -> Path:
        path = self.work / f"{name}.jsonl"
        if not path.exists():
            self.write_drawn_sets()
        return path

    def write_drawn_sets(self) -> None:
        """Random addresses of the base, and others whose street was taken from another town."""
        sample, streets = read_base(self.args.addresses)

        def street_exists(address: Address) -> bool:
            keys = place_keys(address.code_postal, address.nom_commune)
            return any(letters(address.nom_voie) in streets[key] for key in keys)

        pairs = zip(sample, reversed(sample), strict=True)
        moved = (address._replace(nom_voie=other.nom_voie) for address, other in pairs)
        absent = [address for address in moved if not street_exists(address)][:ABSENT_ROWS]
        for name, rows in {
            "clean": [{"text": address.text(), "id": address.id} for address in sample],
            "roughened": self.roughened(sample),
            "absent": [{"text": address.text()} for address in absent],
            "absent-roughened": [{"text": row["text"]} for row in self.roughened(absent)],
        }.items():
            write_rows(rows, self.work / f"{name}.jsonl")

    def roughened(self, addresses: list[Address]) -> list[Json]:
        """Texts with a street and a town or postcode, and the id of their house, or of their street if they lack it."""
        path = self.work / "sample.csv"
        with path.open("w") as file:
            csv.writer(file, delimiter=";").writerows([Address._fields, *addresses])
        rows = json_lines([self.facteur, "synth", str(path), "--faithful", "--seed=1"])
        random.Random(0).shuffle(rows)
        return [
            {"text": row["text"], "id": row["id"] if "numero" in row["fields"] else street_id(row["id"])}
            for row in rows
            if "nom_voie" in row["fields"] and row["fields"].keys() & {"code_postal", "nom_commune"}
        ]

    def geocode_command(self, geocoder: Path | str) -> list[str]:
        return [self.facteur, "geocode", f"--geocoder={geocoder}", "--device=cpu"]

    def speed(self) -> None:
        text = read_rows(self.drawn_set("absent"))[0]["text"]
        first = [measure([*self.geocode_command(self.index), text]) for _ in range(9)]
        print(f"first answer: {1000 * statistics.median(run.seconds for run in first):.0f} ms", end=" ")
        print(f"({1000 * statistics.median(run.cpu_seconds for run in first):.0f} ms of CPU)")
        for name in ("clean", "roughened"):
            texts = read_texts([self.drawn_set(name)])
            flags = ["--threads=1", f"--input={write_table(texts, self.work / 'texts.csv')}", "--format=csv"]
            commands = [[self.facteur, "parse", "--device=cpu", *flags], [*self.geocode_command(self.index), *flags]]
            runs = [[measure([*on_core(0), *command]).cpu_seconds for command in commands] for _ in range(TIMED_RUNS)]
            parse, geocode = (len(texts) / min(seconds) for seconds in zip(*runs, strict=True))
            print(f"{len(texts):,} {name} rows, per CPU second: parse {parse:,.0f},", end=" ")
            print(f"geocode {geocode:,.0f}, which takes {parse / geocode:.2f} times as long")
            if self.args.addok:
                few = texts[:ROWS_TIMED_ON_ADDOK]
                table = write_table(few, self.work / "texts.csv")
                addok = len(few) / measure([*self.geocode_command(self.args.addok), f"--input={table}"]).seconds
                print(f"  through addok: {addok:,.0f} a second, so the index is {geocode / addok:,.0f} times as fast")

    def accuracy(self) -> None:
        geocoders = {"index": str(self.index)} | ({"addok": self.args.addok} if self.args.addok else {})
        print(f"{'':33}trusted and right, trusted and wrong")
        for path in [*self.args.rows, *map(self.drawn_set, self.args.sets)]:
            rows = read_rows(path)[: self.args.count]
            texts = write_texts([row["text"] for row in rows], self.work / "texts.jsonl")
            for name, geocoder in geocoders.items():
                answers = json_lines([*self.geocode_command(geocoder), f"--input={texts}", "--format=jsonl"])
                scored = [
                    answer | {"id": row.get("id"), "outcome": outcome(row, answer.get("geocode") or {})}
                    for row, answer in zip(rows, answers, strict=True)
                ]
                counts = Counter(row["outcome"] for row in scored)
                shares = [f"{counts.pop(kind, 0) / len(rows):16.2%}" for kind in ("right", "wrong")]
                print(f"{path.stem:18}{len(rows):6} {name:8}", *shares, "", dict(counts.most_common()))
                missed = [row for row in scored if row["outcome"] != "right"]
                write_rows(missed, self.work / f"missed-{path.stem}-{name}.jsonl")


def main() -> None:
    args = arguments()
    if not args.facteur:
        build()
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(args)
    if args.measure == "build" or not bench.index.exists():
        bench.build_index()
    if args.measure == "speed":
        bench.speed()
    if args.measure == "accuracy":
        bench.accuracy()


if __name__ == "__main__":
    main()
