"""Times `facteur parse` from each file format to each other, and prints a table. Linux only.

python benches/files.py directory.jsonl queries.jsonl typed.jsonl
"""

import argparse
import csv
import itertools
import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pyarrow
import pyarrow.parquet
import xlsxwriter

from harness import FACTEUR, Run, argument_parser, build, measure, read_texts

CONVERSIONS = [
    ("csv", "csv"),
    ("parquet", "parquet"),
    ("csv", "parquet"),
    ("parquet", "csv"),
    ("txt", "jsonl"),
    ("jsonl", "jsonl"),
    ("jsonl", "csv"),
    ("csv", "jsonl"),
    ("split.csv", "csv"),
    ("csv", "xlsx"),
    ("xlsx", "csv"),
    ("xlsx", "xlsx"),
]
SMALL_ROWS = 100


def arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--binary", type=Path, help="one to time in place of a release build")
    parser.add_argument("--keep", type=Path, help="a folder for the generated files, to profile with")
    return parser.parse_args()


def write_inputs(texts: list[str], rows: int, stem: Path) -> None:
    """The same addresses in each format. Tables and JSON Lines have five other columns."""
    header = ["id", "nom", "adresse", "courriel", "montant", "date"]
    records = [
        [row, f"Client {row}", text, f"client{row}@example.com", row % 997 / 4, f"2024-03-{1 + row % 28:02}"]
        for row, text in zip(range(rows), itertools.cycle(texts))
    ]
    stem.with_suffix(".txt").write_text("".join(f"{record[2]}\n" for record in records))
    objects = (json.dumps(dict(zip(header, record, strict=True)), ensure_ascii=False) for record in records)
    stem.with_suffix(".jsonl").write_text("".join(f"{line}\n" for line in objects))
    write_csv([header, *records], stem.with_suffix(".csv"))
    split = [[*record[:2], *split_address(str(record[2])), *record[3:]] for record in records]
    write_csv([[*header[:3], "cp", "ville", *header[3:]], *split], stem.with_suffix(".split.csv"))
    write_workbook([header, *records], stem.with_suffix(".xlsx"))
    columns = {name: [record[index] for record in records] for index, name in enumerate(header)}
    pyarrow.parquet.write_table(pyarrow.table(columns), stem.with_suffix(".parquet"))


def split_address(text: str) -> list[str]:
    """What comes before a postcode, the postcode, and the rest."""
    return [*re.split(r" (\d{5}) ", text, maxsplit=1), "", ""][:3]


def write_csv(rows: Sequence[Sequence[object]], path: Path) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)


def write_workbook(rows: Sequence[Sequence[object]], path: Path) -> None:
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for row, record in enumerate(rows):
            for column, value in enumerate(record):
                (sheet.write_string if isinstance(value, str) else sheet.write_number)(row, column, value)


def convert(binary: Path, source: Path, output_format: str, output: Path) -> Run:
    flags = ["--device=cpu", "--threads=1", f"--format={output_format}", f"--input={source}", f"--output={output}"]
    return measure(["env", "RUST_LOG=facteur::files=debug", binary, "parse", *flags])


def serial_share(log: str) -> float:
    """The share of the time that goes to the stages which only one thread at a time may be in."""
    stages = {name: float(seconds) for name, seconds in re.findall(r"(opening|reading|writing|working)=(\S+)", log)}
    return 1 - stages["working"] / sum(stages.values())


def main() -> None:
    args = arguments()
    binary = args.binary or FACTEUR
    if not args.binary:
        build()
    texts = [" ".join(text.split()) for text in read_texts(args.files)]

    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        write_inputs(texts, args.rows, folder / "large")
        write_inputs(texts, SMALL_ROWS, folder / "small")

        def best(size: str, source: str, target: str, output: Path) -> Run:
            runs = (convert(binary, folder / f"{size}.{source}", target, output) for _ in range(args.rounds))
            return min(runs, key=lambda run: run.cpu_seconds)

        print(f"| From | To | µs a row | Against the first | Serial | Peak MiB | {SMALL_ROWS} rows, ms |")
        print("| --- | --- | --- | --- | --- | --- | --- |")
        first_seconds = 0.0
        for source, target in CONVERSIONS:
            output = folder / f"output.{target}"
            large = best("large", source, target, output)
            small = best("small", source, target, output)
            first_seconds = first_seconds or large.cpu_seconds
            cells = [
                f"{1e6 * large.cpu_seconds / args.rows:.1f}",
                f"{large.cpu_seconds / first_seconds:.2f}×",
                f"{serial_share(large.stderr):.1%}",
                f"{large.peak_mebibytes:.0f}",
                f"{1e3 * small.cpu_seconds:.0f}",
            ]
            print(f"| {source} | {target} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
