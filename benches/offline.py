"""Measures the offline geocoder, and prints the figures of docs/offline-geocoding.md.

python benches/offline.py build adresses.csv.gz WORK
python benches/offline.py speed adresses.csv.gz WORK
python benches/offline.py accuracy adresses.csv.gz WORK --addok http://127.0.0.1:7878/search --rows real.jsonl
"""

import argparse
import csv
import gzip
import json
import os
import random
import re
import statistics
import subprocess
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from harness import FACTEUR, build, on_core

Json = dict[str, Any]
COLUMNS = ["id", "numero", "rep", "nom_voie", "code_postal", "code_insee", "nom_commune"]
SAMPLED_ADDRESSES = 200_000
SCORED_ROWS = 5000
ABSENT_ROWS = 2000
TIMED_RUNS = 3


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["build", "speed", "accuracy"])
    parser.add_argument("addresses", type=Path, help="a CSV file of the BAN, plain or gzipped")
    parser.add_argument("work", type=Path, help="a folder that keeps the index and the rows between runs")
    parser.add_argument("--addok", help="the URL of an addok of your own that holds the same addresses")
    parser.add_argument("--rows", type=Path, nargs="+", default=[], help="JSON lines with a text and its right id")
    parser.add_argument("--facteur", type=Path, help="a binary to measure, in place of a fresh release build")
    return parser.parse_args()


def cost_of(command: list[str]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    # 3 means only that some rows were bad.
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def json_lines(command: list[str]) -> list[Json]:
    return [json.loads(line) for line in subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines()]


def read_rows(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_rows(rows: list[Json], path: Path) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def read_addresses(path: Path) -> Iterator[list[str]]:
    """The cells of COLUMNS, for each row."""
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as file:
        table = csv.reader(file, delimiter=";")
        header = next(table)
        places = [header.index(column) for column in COLUMNS]
        yield from ([row[place] for place in places] for row in table)


@cache
def letters(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.lower().replace("œ", "oe")).encode("ascii", "ignore").decode()
    return re.sub(r"\W", "", re.sub(r"\bst(e?)\b", r"saint\1", plain))


def city(citycode: str) -> str:
    """The same for all the arrondissements of Paris, of Lyon and of Marseille."""
    return next((start for start in ("751", "6938", "132") if citycode.startswith(start)), citycode)


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.facteur = str(args.facteur or FACTEUR)
        self.index: Path = args.work / "addresses.index"

    def build_index(self) -> None:
        cost = cost_of([self.facteur, "index", str(self.args.addresses), f"--output={self.index}"])
        print(f"index: {self.index.stat().st_size / 1e6:.0f} MB, built in {cost.seconds:.1f} s", end=" ")
        print(f"({cost.cpu_seconds:.1f} s of CPU) within {cost.mebibytes:.0f} MiB")

    def rows(self, name: str) -> Path:
        if not (self.args.work / "absent-roughened.jsonl").exists():
            self.write_all_rows()
        path: Path = self.args.work / f"{name}.jsonl"
        return path

    def write_all_rows(self) -> None:
        """Random addresses of the base, and others whose street was taken from another town."""
        dice = random.Random(0)
        sample: list[list[str]] = []
        streets = defaultdict(set)
        for count, address in enumerate(read_addresses(self.args.addresses), start=1):
            streets[address[5]].add(letters(address[3]))
            if len(sample) < SAMPLED_ADDRESSES:
                sample.append(address)
            elif (place := int(dice.random() * count)) < SAMPLED_ADDRESSES:
                sample[place] = address
        sample = [address for address in sample if 0 < int(address[1]) < 5000]
        dice.shuffle(sample)
        in_city = defaultdict(set)
        for citycode, names in streets.items():
            in_city[city(citycode)] |= names
        moved = ([*a[:3], b[3], *a[4:]] for a, b in zip(sample, reversed(sample), strict=True))
        absent = [address for address in moved if letters(address[3]) not in in_city[city(address[5])]][:ABSENT_ROWS]

        def clean(address: list[str]) -> str:
            _, number, suffix, street, postcode, _, town = address
            return f"{number}{suffix} {street} {postcode} {re.sub(r' [0-9].*', '', town)}"

        for name, rows in {
            "clean": [{"text": clean(address), "id": address[0]} for address in sample],
            "roughened": self.roughened(sample),
            "absent": [{"text": clean(address), "id": None} for address in absent],
            "absent-roughened": [row | {"id": None} for row in self.roughened(absent)],
        }.items():
            write_rows(rows, self.args.work / f"{name}.jsonl")

    def roughened(self, addresses: list[list[str]]) -> list[Json]:
        """Texts with a street and a town or postcode, and the id of their house, or of their street if they lack it."""
        path = self.args.work / "sample.csv"
        with path.open("w") as file:
            csv.writer(file, delimiter=";").writerows([COLUMNS, *addresses])
        rows = json_lines([self.facteur, "synth", str(path), "--faithful", "--seed=1", f"--count={len(addresses)}"])
        return [
            {"text": row["text"], "id": row["id"] if "numero" in row["fields"] else "_".join(row["id"].split("_")[:2])}
            for row in rows
            if "nom_voie" in row["fields"] and row["fields"].keys() & {"code_postal", "nom_commune"}
        ]

    def speed(self) -> None:
        geocode = [self.facteur, "geocode", f"--geocoder={self.index}", "--device=cpu"]
        first = [cost_of([*geocode, read_rows(self.rows("absent"))[0]["text"]]) for _ in range(9)]
        print(f"first answer: {1000 * statistics.median(cost.seconds for cost in first):.0f} ms", end=" ")
        print(f"({1000 * statistics.median(cost.cpu_seconds for cost in first):.0f} ms of CPU)")
        for name in ("clean", "roughened"):
            path = self.args.work / f"{name}.csv"
            texts = [[row["text"]] for row in read_rows(self.rows(name))]
            with path.open("w") as file:
                csv.writer(file, quoting=csv.QUOTE_ALL).writerows([["adresse"], *texts])
            flags = ["--threads=1", f"--input={path}", "--format=csv"]
            commands = [[self.facteur, "parse", "--device=cpu", *flags], [*geocode, *flags]]
            runs = [[cost_of([*on_core(0), *command]).cpu_seconds for command in commands] for _ in range(TIMED_RUNS)]
            parse, locate = (min(seconds) for seconds in zip(*runs, strict=True))
            print(f"{len(texts):,} {name} rows, per CPU second: parse {len(texts) / parse:,.0f},", end=" ")
            print(f"geocode {len(texts) / locate:,.0f}, which takes {locate / parse:.2f} times as long")

    def accuracy(self) -> None:
        geocoders = {"index": str(self.index)} | ({"addok": self.args.addok} if self.args.addok else {})
        own = [self.rows(name) for name in ("clean", "roughened", "absent", "absent-roughened")]
        print(f"{'':33}trusted and right, trusted and wrong")
        for path in [*self.args.rows, *own]:
            rows = read_rows(path)[:SCORED_ROWS]
            texts = self.args.work / "texts.jsonl"
            write_rows([{"text": row["text"]} for row in rows], texts)
            for name, geocoder in geocoders.items():
                answers = json_lines([self.facteur, "geocode", f"--geocoder={geocoder}", f"--input={texts}"])
                places = [answer.get("geocode") or {} for answer in answers]
                outcomes = [outcome(row, place) for row, place in zip(rows, places, strict=True)]
                counts = Counter(outcomes)
                shares = [f"{counts.pop(kind, 0) / len(rows):16.2%}" for kind in ("right", "wrong")]
                print(f"{path.stem:18}{len(rows):6} {name:8}", *shares, "", dict(counts.most_common()))
                missed = zip(rows, outcomes, places, strict=True)
                write_rows(
                    [row | {"outcome": kind, "geocode": place} for row, kind, place in missed if kind != "right"],
                    self.args.work / f"missed-{path.stem}-{name}.jsonl",
                )


def outcome(row: Json, place: Json) -> str:
    """`right`, `wrong`, or the reason why it is not trusted. A row with no id has no right position."""
    if not place.get("trusted"):
        return str(place.get("reason", "error"))
    return "right" if place["id"] == row.get("id") else "wrong"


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
