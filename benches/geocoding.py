"""Measures geocoding on an addok of your own, and prints the tables of docs/geocoding.md.

python benches/geocoding.py http://127.0.0.1:7878/search documents.ndjson directory.jsonl queries.jsonl typed.jsonl
"""

import argparse
import csv
import json
import re
import shelve
import shlex
import tempfile
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import matplotlib.pyplot as plt

from harness import FACTEUR, build, json_lines, save_plot, write_texts

Json = dict[str, Any]
CUTOFF = 0.7


@dataclass
class Found:
    id: str = ""
    score: float = 0
    trusted: bool = False
    reason: str | None = None


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("geocoder", help="its URL; it is asked tens of thousands of times, with no pause")
    parser.add_argument("documents", type=Path, help="the file that it was loaded from")
    parser.add_argument("files", type=Path, nargs="+", help="labelled rows")
    parser.add_argument("--libpostal", help='a command that is given a file, and prints {"fields": ...} for each row')
    parser.add_argument("--lists", type=Path, help="word lists for `facteur synth`")
    parser.add_argument("--seed", default="1", help="for `facteur synth`")
    parser.add_argument("--roughened", type=int, default=2000, help="how many roughened rows to write")
    parser.add_argument("--facteur", type=Path, help="the binary to measure; by default a release one is built")
    parser.add_argument("--rows", type=Path, help="a folder in which to keep each set's texts and right ids")
    parser.add_argument("--rules", action="store_true", help="also measure what each normal form brings")
    parser.add_argument("--cache", type=Path, help="where to keep the peers' answers between runs")
    parser.add_argument("--plot", type=Path, help="where to draw the histograms")
    return parser.parse_args()


class Bed:
    def __init__(self, args: argparse.Namespace, scratch: Path, cache: shelve.Shelf[Json]) -> None:
        self.args = args
        self.scratch = scratch
        self.cache = cache
        self.parses: list[Json] = []

    def first_hit(self, query: str) -> Json:
        if query.strip() and query not in self.cache:
            url = f"{self.args.geocoder}?{urlencode({'q': query[:200], 'autocomplete': 0, 'limit': 1})}"
            try:
                features = json.load(build_opener(ProxyHandler({})).open(url))["features"]
            except HTTPError as refusal:
                if refusal.code != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                    raise
                features = []
            self.cache[query] = features[0]["properties"] if features else {}
        return self.cache.get(query, {})

    def by_score(self, query: str) -> Found:
        hit = self.first_hit(query)
        return Found(hit["id"], hit["score"], hit["score"] >= CUTOFF) if hit else Found()

    def geocoders(self, texts: list[str]) -> dict[str, list[Found]]:
        path = write_texts(texts, self.scratch / "texts.jsonl")
        found = {"raw text": [self.by_score(text) for text in texts]}
        if self.args.libpostal:
            parses = json_lines([*shlex.split(self.args.libpostal), str(path)])
            found["libpostal"] = [self.by_score(query_of(parse["fields"])) for parse in parses]
        rows = json_lines(
            [str(self.args.facteur), "geocode", f"--geocoder={self.args.geocoder}", f"--input={path}", "--format=jsonl"]
        )
        self.parses += rows
        found["facteur"] = [best_of(row.get("geocode")) for row in rows]
        return found


def best_of(location: Json | None) -> Found:
    """The position if it is trusted, and else the best candidate."""
    if not location:
        return Found()
    best = next(iter(location["candidates"]), location)
    return Found(best["id"] or "", best["score"] or 0, location["trusted"], location["reason"])


def query_of(fields: dict[str, str]) -> str:
    labels = ["numero", "rep", "nom_voie", *([] if "cedex" in fields else ["code_postal"]), "nom_commune"]
    return " ".join(fields[label] for label in labels if label in fields)


def with_one_number(fields: dict[str, str]) -> dict[str, str]:
    """Of a range, addok would take the last."""
    return fields | {"numero": number[0]} if (number := re.match(r"\d+", fields.get("numero", ""))) else fields


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.lower().replace("œ", "oe").replace("’", " ")).encode("ascii", "ignore")
    return [{"st": "saint", "ste": "sainte"}.get(word, word) for word in re.findall(r"\w+", plain.decode())]


def without_former_commune(street: str) -> str:
    return street.split(" (")[0]


def is_covered(fields: dict[str, str], hit: Json) -> bool:
    """Whether the answer to the labelled fields is their place. It owes nothing to facteur's own rules."""

    def alike(a: list[str], b: list[str]) -> bool:
        return SequenceMatcher(None, "".join(a), "".join(b)).ratio() >= 0.85

    def name(street: list[str]) -> list[str]:
        return [word for word in street[1:] if len(word) > 3 or word.isdigit()] or street

    postcode = fields.get("code_postal", "").replace(" ", "").zfill(5) if "code_postal" in fields else ""
    town = words(fields.get("nom_commune", ""))
    if not hit or not hit["postcode"].startswith(postcode[: 2 if town else 5]):
        return False
    if town and not alike(town, words(hit["city"])):
        return False
    if "nom_voie" not in fields or hit["type"] == "municipality":
        return "nom_voie" not in fields and hit["type"] == "municipality"
    asked = words(fields["nom_voie"])
    found = words(without_former_commune(hit.get("street") or hit["name"]))
    return bool(town or postcode) and asked[0][0] == found[0][0] and alike(name(asked), name(found))


def is_vague(row: Json) -> bool:
    """It has no street, and more than a town, as `Mairie 21200 Beaune` has. No position should be trusted for it."""
    town = [row["fields"].get(label, "") for label in ("code_postal", "nom_commune", "cedex", "arrondissement")]
    return "nom_voie" not in row["fields"] and not set(words(row["text"])) <= {"france", *words(" ".join(town))}


def real(bed: Bed, files: list[Path]) -> list[tuple[str, str]]:
    """The texts whose place the base holds, and the id that the geocoder gives for their labelled fields."""
    cases = []
    for row in (json.loads(line) for file in files for line in file.read_bytes().splitlines()):
        fields = with_one_number(row["fields"])
        hit = bed.first_hit(query_of(fields))
        if is_vague(row) or not is_covered(fields, hit):
            continue
        # For a suffix that it lacks, addok gives the street, though it has the number.
        if "rep" in fields and hit["type"] == "street":
            house = bed.first_hit(query_of({label: text for label, text in fields.items() if label != "rep"}))
            hit = house if house.get("id", "").startswith(hit["id"]) else hit
        cases.append((row["text"], hit["id"]))
    return cases


def roughened(args: argparse.Namespace, scratch: Path) -> list[tuple[str, str]]:
    """Texts with a street and a town or postcode, and the id of their number, or of their street if they lack one."""
    path = scratch / "addresses.csv"
    street_ids = {}
    with path.open("w") as file:
        table = csv.writer(file, delimiter=";")
        table.writerow(["id", "numero", "rep", "nom_voie", "code_postal", "nom_commune"])
        for street in map(json.loads, args.documents.read_bytes().splitlines()):
            for number, house in street.get("housenumbers", {}).items():
                if (parts := re.fullmatch(r"([1-9]\d{0,3})([a-zA-Z]*)", number)) and int(parts[1]) < 5000:
                    name = without_former_commune(street["name"])
                    table.writerow([house["id"], *parts.groups(), name, street["postcode"], street["city"][0]])
                    street_ids[house["id"]] = street["id"]
    lists = [f"--lists={args.lists}"] if args.lists else []
    rows = json_lines(
        [
            str(args.facteur),
            "synth",
            str(path),
            "--faithful",
            f"--count={2 * args.roughened}",
            f"--seed={args.seed}",
            *lists,
        ]
    )
    whole = (
        row for row in rows if "nom_voie" in row["fields"] and row["fields"].keys() & {"code_postal", "nom_commune"}
    )
    chosen = islice(whole, args.roughened)
    return [(row["text"], row["id"] if "numero" in row["fields"] else street_ids[row["id"]]) for row in chosen]


def report(title: str, truth: list[str], geocoders: dict[str, list[Found]]) -> None:
    print(
        f"\n{title}: {len(truth)} rows\n{'':10} trusted and right, trusted and wrong, above 0.9, right with no cutoff"
    )
    for name, found in geocoders.items():
        outcomes = [(hit.id == right, hit) for hit, right in zip(found, truth, strict=True)]
        tests = [
            (is_right and hit.trusted, hit.trusted and not is_right, hit.score > 0.9, is_right)
            for is_right, hit in outcomes
        ]
        print(f"{name:10}", *(f"{sum(column) / len(truth):16.2%}" for column in zip(*tests, strict=True)))
    print(
        "facteur's reasons:", dict(Counter(hit.reason or "no hit" for hit in geocoders["facteur"] if not hit.trusted))
    )


def without_each_rule(parse: Json) -> dict[str, str]:
    """What its query would be."""
    written = parse["fields"]
    normal = parse["normalized"]
    query = parse["query"]
    queries = {}
    for label in written.keys() & {"numero", "nom_voie", "code_postal", "nom_commune"}:
        plain = re.sub(
            r"[\W_]+", " ", re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", written[label].lower()))
        )
        rule = "damaged accents" if re.search("[Ã?\ufffd]", written[label]) else label
        queries[rule] = query.replace(normal[label], plain.replace("œ", "oe").strip(), 1)
    if {"numero", "rep"} <= normal.keys():
        queries["suffix"] = query.replace(normal["numero"], normal["numero"] + " ", 1)
    if {"cedex", "code_postal", "nom_commune"} <= normal.keys():
        queries["no cedex code"] = (
            query.removesuffix(normal["nom_commune"]) + f"{normal['code_postal']} {normal['nom_commune']}"
        )
    return {rule: other for rule, other in queries.items() if other != query}


def weigh_rules(bed: Bed, truth: list[str]) -> None:
    print("\nEach normal form, on the rows that it changes: right, and above 0.9, without it and with it")
    outcomes = defaultdict(list)
    for parse, right in zip(bed.parses, truth, strict=True):
        for rule, query in without_each_rule(parse).items() if "query" in parse else []:
            pair = bed.by_score(query), bed.by_score(parse["query"])
            outcomes[rule].append([*(hit.id == right for hit in pair), *(hit.score > 0.9 for hit in pair)])
    for rule, rows in outcomes.items():
        print(f"{rule:16}{len(rows):6}", *(f"{sum(column) / len(rows):8.0%}" for column in zip(*rows, strict=True)))


def draw(path: Path, trials: dict[str, dict[str, list[Found]]]) -> None:
    figure, grid = plt.subplots(len(trials), 3, figsize=(9, 4.6), sharex=True, sharey=True, layout="constrained")
    for row, (title, geocoders) in zip(grid, trials.items(), strict=True):
        row[0].set_ylabel(f"{title}, %")
        for axes, (name, found) in zip(row, geocoders.items(), strict=False):
            axes.hist([hit.score for hit in found], bins=20, range=(0, 1), weights=[100 / len(found)] * len(found))
            axes.axvline(CUTOFF, color="black", linestyle="--", linewidth=1)
            axes.set_title(name, fontsize=10)
    figure.supxlabel("Score (0 when nothing was found)", fontsize=10)
    save_plot(figure, path)


def main() -> None:
    args = arguments()
    if not args.facteur:
        build()
        args.facteur = FACTEUR
    with tempfile.TemporaryDirectory() as folder, shelve.open(args.cache or Path(folder) / "cache") as cache:
        bed = Bed(args, Path(folder), cache)
        trials = {}
        truth = []
        for title, cases in [("Real rows", real(bed, args.files)), ("Roughened rows", roughened(args, Path(folder)))]:
            trials[title] = bed.geocoders([text for text, _ in cases])
            report(title, [right for _, right in cases], trials[title])
            truth += [right for _, right in cases]
            if args.rows:
                lines = (json.dumps({"text": text, "id": right}, ensure_ascii=False) + "\n" for text, right in cases)
                (args.rows / f"{title.split()[0].lower()}.jsonl").write_text("".join(lines))
        if args.rules:
            weigh_rules(bed, truth)
        if args.plot:
            draw(args.plot, trials)


if __name__ == "__main__":
    main()
