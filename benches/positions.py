"""Scores the geocoder against publishers' own positions, and fits its weights. See docs/geocoding.md.

    positions.py split BASE ROWS FIT HELD_OUT    sets a third of the streets aside
    positions.py fit BASE FIT                    writes src/geocode/compare/weights.jsonl
    positions.py words ADDRESSES...              writes src/country/france/street_words.txt
    positions.py score BASE ROWS [--addok URL]   right, near and wrong rows, the confidence and the radius
    positions.py interpolate BASE                takes house numbers out of the base, and looks them up

BASE is a CSV file of the BAN. ROWS are JSON Lines, each with `text` and its true `lat` and `lon`.
"""

import csv
import hashlib
import json
import math
import random
import re
import subprocess
import tempfile
import textwrap
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode

from ban import NO_NUMBER, read_addresses, street_id
from harness import FACTEUR, ROOT, Json, argument_parser, json_lines, measure, open_url, read_rows, write_texts

# In metres, from the true position: to the street for `right` and `wrong`, and to the answer for `near`.
RIGHT, WRONG, NEAR = 150, 300, 100
# How many streets have a word, at least, for each paragraph of street_words.txt.
RARITIES = (150, 15, 2)
CONFIDENCE_BANDS = (0.8, 0.9, 0.97, 0.99, 1.0)
# The side of a cell of the grid in which `split` looks for nearby streets: about 220 m.
CELL_LAT, CELL_LON = 0.002, 0.003


@cache
def plain_words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.lower().replace("œ", "oe").replace("’", " "))
    return re.findall(r"[a-z0-9]+", letters.encode("ascii", "ignore").decode())


def metres(a: Json, b: Json) -> float:
    north, east = (float(a[axis]) - float(b[axis]) for axis in ("lat", "lon"))
    return 111_200 * math.hypot(north, east * math.cos(math.radians(float(a["lat"]))))


def build_index(base: Path, index: Path, is_kept: Callable[[Json], bool] = lambda _: True) -> Path:
    table = index.with_suffix(".csv")
    with table.open("w") as file:
        writer = csv.DictWriter(file, list(next(read_addresses(base))), delimiter=";")
        writer.writeheader()
        writer.writerows(address for address in read_addresses(base) if is_kept(address))
    measure([FACTEUR, "index", table, "--output", index])
    return index


def without_third(third: int) -> Callable[[Json], bool]:
    """Takes out one street name in three, so that a geocoder which settles for a like name shows as wrong."""
    return lambda address: zlib.crc32((address["code_insee"][:2] + address["nom_voie"].lower()).encode()) % 3 != third


def geocode(geocoder: Path | str, texts: list[str], work: Path) -> list[Json]:
    rows = write_texts(texts, work / "texts.jsonl")
    command = [str(FACTEUR), "geocode", f"--geocoder={geocoder}", f"--input={rows}", "--format=jsonl"]
    return [row["geocode"] for row in json_lines(command)]


def ask_addok(url: str, text: str) -> Json:
    """With the raw text, trusted from a score of 0.7."""
    query = urlencode({"q": " ".join(text.split())[:200], "autocomplete": 0, "limit": 1})
    try:
        features = json.load(open_url(f"{url}?{query}"))["features"]
    except HTTPError:
        features = []
    if not features:
        return {"trusted": False}
    lon, lat = features[0]["geometry"]["coordinates"]
    hit = features[0]["properties"]
    return {**hit, "lat": lat, "lon": lon, "trusted": hit["score"] >= 0.7}


def split(base: Path, rows: Path, fit_rows: Path, held_out: Path) -> None:
    """Keeps the rows of one street on the same side.

    A row's street is the nearest one whose last word is in its text. If there is none, it is simply the nearest.
    """
    cells = defaultdict(list)
    for address in read_addresses(base):
        lat, lon = float(address["lat"]), float(address["lon"])
        last_word = (plain_words(address["nom_voie"]) or [""])[-1]
        cells[round(lat / CELL_LAT), round(lon / CELL_LON)].append((lat, lon, address["code_insee"][:2], last_word))
    with fit_rows.open("w") as fit_file, held_out.open("w") as held_out_file:
        for row in read_rows(rows):
            y, x = round(row["lat"] / CELL_LAT), round(row["lon"] / CELL_LON)
            nearby = [
                (
                    word not in plain_words(row["text"]),
                    math.hypot(lat - row["lat"], 0.67 * (lon - row["lon"])),
                    area + word,
                )
                for cell in ((y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
                for lat, lon, area, word in cells.get(cell, ())
            ]
            street = min(nearby, key=lambda found: found[:2])[2] if nearby else row["text"]
            is_held_out = hashlib.sha256(street.encode()).digest()[0] % 3 == 0
            print(json.dumps(row, ensure_ascii=False), file=held_out_file if is_held_out else fit_file)


def fit(base: Path, rows: Path, work: Path) -> None:
    indexes = [build_index(base, work / "whole.index")]
    indexes += [build_index(base, work / f"{third}.index", without_third(third)) for third in range(3)]
    weights = subprocess.check_output([FACTEUR, "fit-geocoder", rows, *indexes])
    (ROOT / "src/geocode/compare/weights.jsonl").write_bytes(weights)


def words(files: list[Path]) -> None:
    streets = {(row["code_insee"], *plain_words(row["nom_voie"])) for file in files for row in read_addresses(file)}
    counts = Counter(word for _, *name in streets for word in set(name) if word.isalpha())
    paragraphs = []
    for most, least in zip((math.inf, *RARITIES), RARITIES, strict=False):
        listed = sorted(word for word, count in counts.items() if least <= count < most)
        paragraphs.append(textwrap.fill(" ".join(listed), 120))
    (ROOT / "src/country/france/street_words.txt").write_text("\n\n".join(paragraphs) + "\n")


def score(base: Path, rows_path: Path, addok: str | None, work: Path) -> None:
    rows = read_rows(rows_path)
    texts = [row["text"] for row in rows]
    streets = defaultdict(list)
    for address in read_addresses(base):
        streets[street_id(address["id"])].append({"lat": address["lat"], "lon": address["lon"]})

    def placed(answers: list[Json]) -> list[tuple[Json, float, float]]:
        """Each trusted street or house, with the true position's distance to its street and to itself."""
        return [
            (hit, min(metres(row, point) for point in [hit, *streets[street_id(hit["id"])]]), metres(row, hit))
            for row, hit in zip(rows, answers, strict=True)
            if hit["trusted"] and hit["type"] != "municipality"
        ]

    thinned = build_index(base, work / "thinned.index", without_third(0))
    results = {
        "index": placed(geocode(build_index(base, work / "whole.index"), texts, work)),
        "thinned index": placed(geocode(thinned, texts, work)),
    }
    if addok:
        results["facteur with addok"] = placed(geocode(addok, texts, work))
        results["addok on the raw text"] = placed([ask_addok(addok, text) for text in texts])
    print(f"Per cent of {len(rows)} rows: right, near, wrong")
    for name, hits in results.items():
        outcomes = [(to_street <= RIGHT, to_hit <= NEAR, to_street > WRONG) for _, to_street, to_hit in hits]
        print(f"  {name:22}", *(f"{100 * sum(column) / len(rows):6.2f}" for column in zip(*outcomes, strict=True)))
    print("Confidence: rows, claimed, right")
    for low, high in zip(CONFIDENCE_BANDS, CONFIDENCE_BANDS[1:], strict=False):
        band = [
            (hit["confidence"], to_street) for hit, to_street, _ in results["index"] if low <= hit["confidence"] < high
        ]
        claimed, right = sum(confidence for confidence, _ in band), sum(to_street <= RIGHT for _, to_street in band)
        print(f"  {low} to {high}: {len(band)}, {claimed / max(len(band), 1):.1%}, {right / max(len(band), 1):.1%}")
    print("Radius: rows, median, true positions within it")
    for kind in ("housenumber", "street", "locality"):
        radii = sorted((hit["radius"], to_hit) for hit, _, to_hit in results["index"] if hit["type"] == kind)
        if radii:
            within = sum(to_hit <= radius for radius, to_hit in radii) / len(radii)
            print(f"  {kind}: {len(radii)}, {radii[len(radii) // 2][0]:.0f} m, {within:.1%}")


def interpolate(base: Path, work: Path) -> None:
    addresses = [address for address in read_addresses(base) if address["numero"] != NO_NUMBER]
    taken = random.Random(1).sample(addresses, 10_000)
    numbers = {(street_id(address["id"]), address["numero"]) for address in taken}
    index = build_index(base, work / "gaps.index", lambda row: (street_id(row["id"]), row["numero"]) not in numbers)
    texts = ["{numero} {nom_voie} {code_postal} {nom_commune}".format_map(address) for address in taken]
    errors = [
        (metres(address, hit), hit["radius"])
        for address, hit in zip(taken, geocode(index, texts, work), strict=True)
        if hit["trusted"] and hit["id"] == street_id(address["id"])
    ]
    far, within = sum(error > NEAR for error, _ in errors), sum(error <= radius for error, radius in errors)
    print(f"{len(errors)} placed in their street: {far / len(errors):.1%} over {NEAR} m off")
    print(f"{within / len(errors):.1%} within the radius")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("command", choices=["split", "fit", "words", "score", "interpolate"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--addok", metavar="URL", help="an addok over the same base")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        match args.command, args.files:
            case "split", [base, rows, fit_rows, held_out]:
                split(base, rows, fit_rows, held_out)
            case "fit", [base, rows]:
                fit(base, rows, Path(folder))
            case "words", files:
                words(files)
            case "score", [base, rows]:
                score(base, rows, args.addok, Path(folder))
            case "interpolate", [base]:
                interpolate(base, Path(folder))
            case _:
                parser.error("wrong number of files")


if __name__ == "__main__":
    main()
