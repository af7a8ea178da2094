"""Measures suggestions and reverse geocoding, and prints the figures of docs/suggestions.md.

python benches/lookups.py adresses.csv.gz WORK --addok http://127.0.0.1:7878/search
"""

import argparse
import csv
import itertools
import json
import random
import statistics
import string
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from ban import NO_NUMBER, open_base, random_sample, without_arrondissement
from harness import (
    FACTEUR,
    Json,
    argument_parser,
    build,
    json_lines,
    measure,
    on_core,
    open_url,
    read_rows,
    write_rows,
    write_table,
)

COLUMNS = ["id", "numero", "rep", "nom_voie", "code_postal", "nom_commune", "lat", "lon"]
COMMON_WORDS = ["rue", "de", "la", "du", "saint", "chemin", "route", "eglise", "grande", "moulin", "paris", "sur"]
SUGGESTIONS = 5
# About 50 m.
JITTER_DEGREES = 0.0005


class Answer(NamedTuple):
    ids: list[str]
    seconds: float
    steps: int = 0


def arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("addresses", type=Path, help="a gzipped CSV file of the BAN")
    parser.add_argument("work", type=Path, help="a folder that keeps the index and the sample between runs")
    parser.add_argument("--addok", help="the URL of an addok of your own that holds the same addresses")
    parser.add_argument("--count", type=int, default=1000, help="how many addresses are typed")
    parser.add_argument("--seed", type=int, default=0, help="which addresses are typed")
    parser.add_argument("--facteur", type=Path, help="a binary with examples/time-lookups beside it; built by default")
    return parser.parse_args()


def draw_addresses(path: Path) -> list[Json]:
    """In random order."""
    with open_base(path) as file:
        header = next(file)
        rows = csv.DictReader([header, *random_sample(file)], delimiter=";")
    return [{column: row[column] for column in COLUMNS} for row in rows if row["numero"] != NO_NUMBER]


def with_a_typo(name: str, dice: random.Random) -> str:
    """Its longest word loses a letter, gains one, has one changed, or has two swapped."""
    word = max(name.split(), key=len)
    at, letter = dice.randrange(max(1, len(word) - 1)), dice.choice(string.ascii_lowercase)
    pair = word[at : at + 2]
    wrong = dice.choice([pair[1:], letter + pair, letter + pair[1:], pair[::-1]])
    return name.replace(word, word[:at] + wrong + word[at + 2 :], 1)


def typed_texts(address: Json, dice: random.Random) -> dict[str, str]:
    number, street = address["numero"] + address["rep"], address["nom_voie"]
    town = without_arrondissement(address["nom_commune"])
    return {
        "the street but for two letters": f"{number} {street[:-2]}",
        "the whole street": f"{number} {street}",
        "and three letters of the town": f"{number} {street} {town[:3]}",
        "a typo, and the whole town": f"{number} {with_a_typo(street, dice)} {town}",
    }


def hard_queries(points: list[list[float]]) -> list[Json]:
    """Queries that match the most places, or whose filters match nothing nearby."""
    dice = random.Random(0)
    letters = ["".join(some) for count in (1, 2) for some in itertools.product(string.ascii_lowercase, repeat=count)]
    phrases = [" ".join(dice.choices(COMMON_WORDS, k=dice.choice([1, 2, 3, 4, 8, 16]))) for _ in range(400)]
    mistyped = [f"12 {with_a_typo(phrase, dice)}" for phrase in phrases]
    options: list[Json] = [{}, {"point": points[0]}, {"departments": ["59", "62"]}, {"kinds": ["locality"]}]
    texts = [{"text": text} | dice.choice(options) for text in [*letters, *phrases, *mistyped]]
    kinds = ["housenumber", "street", "locality", "municipality"]
    reverse = [{"point": point, "kinds": [kind]} for point in points[:100] for kind in kinds]
    return [query | {"limit": 100} for query in [*texts, *reverse]]


def ask_addok(url: str, text: str) -> Answer:
    start = time.perf_counter()
    body = open_url(f"{url}?{urlencode({'q': text, 'limit': SUGGESTIONS})}").read()
    seconds = time.perf_counter() - start
    return Answer([feature["properties"]["id"] for feature in json.loads(body)["features"]], seconds)


def times(answers: list[Answer]) -> str:
    milliseconds = [1000 * answer.seconds for answer in answers]
    cuts = statistics.quantiles(milliseconds, n=100)
    return f"ms: mean {statistics.mean(milliseconds):.3f}, median {cuts[49]:.3f}, 99th percentile {cuts[98]:.2f}"


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.work: Path = args.work
        self.facteur: Path = args.facteur or FACTEUR
        self.index = self.work / "addresses.index"
        if not self.index.exists():
            measure([str(self.facteur), "index", str(args.addresses), f"--output={self.index}"])
        sample = self.work / "lookups.jsonl"
        if not sample.exists():
            write_rows(draw_addresses(args.addresses), sample)
        self.addresses = read_rows(sample)
        dice = random.Random(0)
        self.points = [
            [round(float(address[axis]) + dice.uniform(-JITTER_DEGREES, JITTER_DEGREES), 6) for axis in ("lat", "lon")]
            for address in self.addresses
        ]

    def ask(self, queries: list[Json]) -> list[Answer]:
        command = [*on_core(0), str(self.facteur.parent / "examples/time-lookups"), str(self.index)]
        lines = "\n".join(map(json.dumps, queries))
        return [Answer(**answer) for answer in json_lines(command, stdin=lines)]

    def suggestions(self) -> None:
        dice = random.Random(self.args.seed)
        addresses = dice.sample(self.addresses, self.args.count)
        texts = [typed_texts(address, dice) for address in addresses]
        everything: dict[str, list[Answer]] = {}
        for stage in texts[0]:
            answers = {"index": self.ask([{"text": typed[stage], "limit": SUGGESTIONS} for typed in texts])}
            if self.args.addok:
                answers["addok"] = [ask_addok(self.args.addok, typed[stage]) for typed in texts]
            for name, found in answers.items():
                share = statistics.mean(row["id"] in answer.ids for row, answer in zip(addresses, found, strict=True))
                print(f"{stage:32}{name:7}among five {share:6.1%}; {times(found)}")
                everything.setdefault(name, []).extend(found)
        for name, found in everything.items():
            print(f"{'all':32}{name:7}{times(found)}")

    def reverse(self) -> None:
        answers = self.ask([{"point": point, "limit": 1} for point in self.points])
        rate = len(answers) / sum(answer.seconds for answer in answers)
        texts = ["{numero} {rep} {nom_voie} {code_postal} {nom_commune}".format_map(row) for row in self.addresses]
        parse = self.rows_a_second("parse", "--device=cpu", f"--input={write_table(texts, self.work / 'texts.csv')}")
        print(f"a second on one core: `facteur parse` {parse:,.0f}")
        points = self.work / "points.csv"
        points.write_text("lat,lon\n" + "".join(f"{lat},{lon}\n" for lat, lon in self.points))
        command = self.rows_a_second("reverse", f"--index={self.index}", f"--input={points}")
        for name, figure in {"reverse look-ups": rate, "`facteur reverse`": command}.items():
            print(f"  {name} {figure:,.0f}, {figure / parse:.1f} times as many")

    def rows_a_second(self, *words: str) -> float:
        command = [*on_core(0), str(self.facteur), *words, "--threads=1", "--format=csv"]
        return len(self.addresses) / min(measure(command).cpu_seconds for _ in range(2))

    def worst_cases(self) -> None:
        queries = hard_queries(self.points)
        # The least of three times leaves out the machine's own pauses.
        runs = zip(*(self.ask(queries) for _ in range(3)), strict=True)
        answers = [min(same, key=lambda answer: answer.seconds) for same in runs]
        slowest, query = max(zip(answers, queries, strict=True), key=lambda pair: pair[0].seconds)
        print(f"hard queries: {times(answers)}; the slowest takes {1000 * slowest.seconds:.2f}: {query}")
        step_times = [1e9 * answer.seconds / answer.steps for answer in answers if answer.steps > 10_000]
        print(f"  ns a step, past 10,000 steps: median {statistics.median(step_times):.1f}, most {max(step_times):.1f}")


def main() -> None:
    args = arguments()
    if not args.facteur:
        build("--example=time-lookups")
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(args)
    print(f"index: {bench.index.stat().st_size / 1e6:.0f} MB")
    bench.suggestions()
    bench.reverse()
    bench.worst_cases()


if __name__ == "__main__":
    main()
