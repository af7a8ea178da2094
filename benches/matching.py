"""Measures `compare`, `expand_address`, `dedupe`, `match` and the postal lines, for docs/matching.md.

python benches/matching.py pairs PAIRS.jsonl [INDEX]   # Rows with `a`, `b` and `same`
python benches/matching.py streets adresses-75.csv.gz  # A file of the BAN, as published
python benches/matching.py speed adresses.csv.gz ROWS  # The same; needs `facteur` on the PATH
"""

import csv
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

SHORT_FORMS = {"Rue ": "r ", "Avenue ": "av ", "Boulevard ": "bd ", " de la ": " ", "Saint": "St"}


def pairs(path: str, index: str | None = None) -> None:
    import facteur
    from facteur.postal import expand_address

    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    geocoder = facteur.Geocoder(index) if index else None
    methods: dict[str, Callable[[str, str], object]] = {
        "compare": lambda a, b: facteur.compare(a, b, geocoder=geocoder),
        "expand_address": lambda a, b: set(expand_address(a)) & set(expand_address(b)),
    }
    # Every third pair was set aside before any error was read.
    for part, chosen in {"set aside": rows[2::3], "the rest": rows[0::3] + rows[1::3]}.items():
        true_pairs = sum(row["same"] for row in chosen)
        for name, is_same in methods.items():
            found = [row["same"] for row in chosen if is_same(row["a"], row["b"])]
            print(f"{part}, {len(chosen)} pairs, {name}: {sum(found)} of {true_pairs}, and {found.count(False)} false")


def ban_rows(path: str) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter=";")


def streets(path: str) -> None:
    import facteur

    # Some names open with a suffix, such as `17P1`.
    rows = (row for row in ban_rows(path) if row["nom_afnor"] and row["nom_voie"][:1].isalpha())
    named = {row["nom_voie"]: row for row in rows}.values()
    results: dict[bool, list[bool]] = {False: [], True: []}
    for row in named:
        lines = facteur.parse(f"1 {row['nom_voie']}\n{row['code_postal']} {row['nom_commune']}").postal_lines
        results[len(row["nom_voie"]) > 32].append(" ".join(["1", *row["nom_afnor"].split()]) in lines)
    for is_long, agree in results.items():
        print(f"{'over' if is_long else 'up to'} 32 characters: {sum(agree)} of {len(agree)} agree")


def retyped(street: str, chance: random.Random) -> str:
    """A third are shortened, and a tenth lose a letter."""
    draw = chance.random()
    if draw < 0.1:
        lost = chance.randrange(len(street) // 2, len(street))
        return street[:lost] + street[lost + 1 :]
    if draw < 0.43:
        for long, short in SHORT_FORMS.items():
            street = street.replace(long, short)
    return street


def run(*arguments: str | Path) -> tuple[float, float]:
    """Seconds, and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(["facteur", *arguments, "--format", "csv"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write_lists(path: str, count: int, shape: str, a: Path, b: Path) -> None:
    chance = random.Random(1)
    rows = islice(cycle(row for row in ban_rows(path) if row["nom_voie"]), count)
    with a.open("w") as retyped_list, b.open("w") as clean_list:
        for index, row in enumerate(rows):
            house, street, town = (
                row["numero"] + row["rep"],
                row["nom_voie"],
                f"{row['code_postal']} {row['nom_commune']}",
            )
            if shape != "towns":
                town = "29200 Brest"
            if shape == "street":
                house, street = f"appartement {index // 2000 + 1}, {index % 2000 + 1}", "Rue de la Victoire"
            print(house, street, town, file=clean_list)
            print(house, retyped(street, chance), town, file=retyped_list)


def speed(path: str, count: str, *shapes: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        a, b = Path(folder, "a.txt"), Path(folder, "b.txt")
        for shape in shapes or ["towns", "town", "street"]:
            # In a process of its own, since a child's peak memory starts at its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_lists, path, int(count), shape, a, b).result()
            parse_a, parse_b = (run("parse", "--input", file)[0] for file in (a, b))
            seconds, memory = run("match", "--input", a, "--against", b)
            print(f"{shape}: match {seconds:.2f} s, {seconds / (parse_a + parse_b):.2f} times parse, {memory:.0f} MiB")


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"pairs": pairs, "streets": streets, "speed": speed}
    commands[sys.argv[1]](*sys.argv[2:])
