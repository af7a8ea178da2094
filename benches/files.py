"""Times `facteur parse` from each file format to each other, and prints a table. Linux only.

python benches/files.py directory.jsonl queries.jsonl typed.jsonl
"""

import argparse
import csv
import itertools
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow
import pyarrow.parquet
import xlsxwriter

ROOT = Path(__file__).resolve().parents[1]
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


@dataclass
class Run:
    cpu_seconds: float
    peak_mib: float
    # Seconds in the three stages that one thread at a time may be in, and in the one that all share.
    opening: float
    reading: float
    writing: float
    working: float

    def serial_share(self) -> float:
        serial = self.opening + self.reading + self.writing
        return serial / (serial + self.working)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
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


def run(binary: Path, source: Path, output_format: str, output: Path) -> Run:
    flags = f"parse --device=cpu --threads=1 --format={output_format}".split()
    # A child of this process would start with its peak of memory, so `time` measures that.
    command = [
        "/usr/bin/time",
        "--format=peak=%M",
        "/usr/bin/env",
        "RUST_LOG=facteur::files=debug",
        str(binary),
        *flags,
    ]
    with subprocess.Popen([*command, f"--input={source}", f"--output={output}"], stderr=subprocess.PIPE) as process:
        assert process.stderr
        log = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    # Status 3 means that some rows carry an error.
    assert os.waitstatus_to_exitcode(status) in (0, 3), log
    stages = {name: float(seconds) for name, seconds in re.findall(r"(opening|reading|writing|working)=(\S+)", log)}
    return Run(usage.ru_utime + usage.ru_stime, int(log.rpartition("peak=")[2]) / 1024, **stages)


def main() -> None:
    args = arguments()
    binary = args.binary or ROOT / "target/release/facteur"
    if not args.binary:
        subprocess.run(["cargo", "build", "--quiet", "--release", "--bin=facteur"], cwd=ROOT, check=True)
    lines = (line for file in args.files for line in file.read_bytes().splitlines())
    texts = [" ".join(json.loads(line)["text"].split()) for line in lines]

    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        write_inputs(texts, args.rows, folder / "large")
        write_inputs(texts, SMALL_ROWS, folder / "small")

        def best(size: str, source: str, target: str, output: Path) -> Run:
            runs = (run(binary, folder / f"{size}.{source}", target, output) for _ in range(args.rounds))
            return min(runs, key=lambda run: run.cpu_seconds)

        print(f"| From | To | µs a row | Against the first | Serial | Peak MiB | {SMALL_ROWS} rows, ms |")
        print("| --- | --- | --- | --- | --- | --- | --- |")
        first_seconds = 0.0
        for source, target in CONVERSIONS:
            output = folder / f"output.{target}"
            saved = best("large", source, target, output)
            small = best("small", source, target, output)
            first_seconds = first_seconds or saved.cpu_seconds
            cells = [
                f"{1e6 * saved.cpu_seconds / args.rows:.1f}",
                f"{saved.cpu_seconds / first_seconds:.2f}×",
                f"{saved.serial_share():.1%}",
                f"{saved.peak_mib:.0f}",
                f"{1e3 * small.cpu_seconds:.0f}",
            ]
            print(f"| {source} | {target} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
