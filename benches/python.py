"""Times the Python package beside pypostal and beside the Rust library, and prints the tables of docs/python.md.

Run it where facteur, pyarrow and pypostal are installed: python benches/python.py rows.jsonl
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
from postal.parser import parse_address as pypostal_parse_address

import facteur
import facteur.postal
from harness import ROOT, argument_parser, measure, read_texts, repeated

LIBRARY = ["cargo", "run", "--quiet", "--release", "--package", "facteur-python", "--example", "library", "--"]
START_UP = """
import time
start = time.perf_counter()
from {module} import parse_address
parse_address("12 bis rue Victor Hugo 69002 Lyon")
print(time.perf_counter() - start)
"""

# Does some work, and returns the seconds that it took.
Trial = Callable[[], float]


def arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--rows", type=int, default=100_000, help="in a column; a loop gets a fifth of them")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--library", type=Path, help="a build of python/benches/library.rs, in place of cargo's")
    return parser.parse_args()


def timed(work: Callable[[], object]) -> Trial:
    def trial() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return trial


def loop(parse: Callable[[str], object], texts: list[str]) -> Trial:
    def work() -> None:
        for text in texts:
            parse(text)

    return timed(work)


def compare(trials: dict[str, Trial], texts: int, rounds: int) -> None:
    """The trials take turns. The first is the baseline, and each ratio is a median over the rounds."""
    seconds: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name, trial in trials.items():
            seconds[name].append(trial())
    baseline = next(iter(seconds.values()))
    for name, own in seconds.items():
        ratio = statistics.median(theirs / ours for theirs, ours in zip(baseline, own, strict=True))
        print(f"| {name} | {texts / statistics.median(own):,.0f} | {ratio:.2f} |", flush=True)


def compare_loops(texts: list[str], rounds: int) -> None:
    print("| A loop of single calls | Addresses a second | Ratio |\n| --- | --- | --- |")
    trials = {
        "pypostal's `parse_address`": loop(pypostal_parse_address, texts),
        "`facteur.postal.parse_address`": loop(facteur.postal.parse_address, texts),
        "`facteur.parse(text).fields`": loop(lambda text: facteur.parse(text).fields, texts),
    }
    compare(trials, len(texts), rounds)


def compare_columns(texts: list[str], rounds: int, library_command: list[str]) -> None:
    print("\n| A column | Addresses a second | Ratio |\n| --- | --- | --- |")
    column = pa.array(texts)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "texts.json")
        file.write_text(json.dumps(texts))
        command = [*library_command, str(file)]
        with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as library:

            def run_library(threads: int) -> float:
                assert library.stdin and library.stdout
                print(threads, file=library.stdin, flush=True)
                return float(library.stdout.readline())

            for threads, words in {1: "one thread", 2: "two threads"}.items():
                parser = facteur.Parser(threads=threads)
                trials: dict[str, Trial] = {
                    f"The Rust library, {words}": partial(run_library, threads),
                    f"`parse_arrow`, {words}": timed(partial(parser.parse_arrow, column)),
                    f"`parse_many`, {words}": timed(partial(parser.parse_many, texts)),
                }
                compare(trials, len(texts), rounds)


def compare_start_ups() -> None:
    print("\n| A new process | From import to first answer | Peak memory |\n| --- | --- | --- |")
    for name, module, count in [("pypostal", "postal.parser", 3), ("facteur", "facteur.postal", 21)]:
        command = [sys.executable, "-c", START_UP.format(module=module)]
        runs = [measure(command, keep_stdout=True) for _ in range(count)]
        seconds = statistics.median(float(run.stdout) for run in runs)
        mebibytes = statistics.median(run.peak_mebibytes for run in runs)
        print(f"| {name} | {1000 * seconds:,.0f} ms | {mebibytes:,.0f} MiB |")


def main() -> None:
    args = arguments()
    texts = repeated(read_texts(args.files), args.rows)
    # `parse` raises on the texts that it refuses.
    accepted = [address.text for address in facteur.parse_many(texts[::5]) if not address.error]
    compare_loops(accepted, args.rounds)
    compare_columns(texts, args.rounds, [str(args.library.resolve())] if args.library else LIBRARY)
    compare_start_ups()


if __name__ == "__main__":
    main()
