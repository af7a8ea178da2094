"""Measures `compare`, `expand_address`, `dedupe`, `match` and the postal lines, for docs/matching.md.

python benches/matching.py pairs PAIRS.jsonl [INDEX]   # Rows with `a`, `b` and `same`
python benches/matching.py streets adresses-75.csv.gz  # A file of the BAN, as published
python benches/matching.py speed adresses.csv.gz ROWS  # The same; needs `facteur` on the PATH
"""

import random
import sys
import tempfile
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from ban import read_addresses
from harness import Run, measure, read_rows

SHORT_FORMS = {"Rue ": "r ", "Avenue ": "av ", "Boulevard ": "bd ", " de la ": " ", "Saint": "St"}


def pairs(path: str, index: str | None = None) -> None:
    import facteur
    from facteur.postal import expand_address

    rows = read_rows(Path(path))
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


def streets(path: str) -> None:
    import facteur

    # Some names open with a suffix, such as `17P1`.
    rows = (row for row in read_addresses(Path(path)) if row["nom_afnor"] and row["nom_voie"][:1].isalpha())
    named = {row["nom_voie"]: row for row in rows}.values()
    results: dict[bool, list[bool]] = {False: [], True: []}
    for row in named:
        lines = facteur.parse(f"1 {row['nom_voie']}\n{row['code_postal']} {row['nom_commune']}").postal_lines
        results[len(row["nom_voie"]) > 32].append(" ".join(["1", *row["nom_afnor"].split()]) in lines)
    for is_long, agree in results.items():
        print(f"{'over' if is_long else 'up to'} 32 characters: {sum(agree)} of {len(agree)} agree")


def retyped(street: str, dice: random.Random) -> str:
    """A third are shortened, and a tenth lose a letter."""
    draw = dice.random()
    if draw < 0.1:
        lost = dice.randrange(len(street) // 2, len(street))
        return street[:lost] + street[lost + 1 :]
    if draw < 0.43:
        for long, short in SHORT_FORMS.items():
            street = street.replace(long, short)
    return street


def run(*arguments: str | Path) -> Run:
    return measure(["facteur", *arguments, "--format=csv"])


def write_lists(path: str, count: int, shape: str, retyped_file: Path, clean_file: Path) -> None:
    """The same addresses twice. `shape` spreads them over many `towns`, or crowds them in one `town` or `street`."""
    dice = random.Random(1)
    rows = islice(cycle(row for row in read_addresses(Path(path)) if row["nom_voie"]), count)
    with retyped_file.open("w") as retyped_list, clean_file.open("w") as clean_list:
        for index, row in enumerate(rows):
            house, street = row["numero"] + row["rep"], row["nom_voie"]
            town = f"{row['code_postal']} {row['nom_commune']}" if shape == "towns" else "29200 Brest"
            if shape == "street":
                house, street = f"appartement {index // 2000 + 1}, {index % 2000 + 1}", "Rue de la Victoire"
            print(house, street, town, file=clean_list)
            print(house, retyped(street, dice), town, file=retyped_list)


def speed(path: str, count: str, *shapes: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        retyped_file, clean_file = Path(folder, "retyped.txt"), Path(folder, "clean.txt")
        for shape in shapes or ["towns", "town", "street"]:
            write_lists(path, int(count), shape, retyped_file, clean_file)
            parsing = sum(run("parse", "--input", file).seconds for file in (retyped_file, clean_file))
            matching = run("match", "--input", retyped_file, "--against", clean_file)
            print(f"{shape}: match {matching.seconds:.2f} s, {matching.seconds / parsing:.2f} times parse,", end=" ")
            print(f"{matching.peak_mebibytes:.0f} MiB")


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"pairs": pairs, "streets": streets, "speed": speed}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
