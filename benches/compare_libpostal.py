"""Times `facteur parse`, from a file to JSON, beside libpostal. Linux only, with GNU time.

python benches/compare_libpostal.py rows.jsonl --python PYTHON_THAT_HAS_PYPOSTAL
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from harness import FACTEUR, ROOT, Run, argument_parser, build, measure, read_texts, repeated, write_texts

# A shorter file is repeated for facteur, which keeps no result. Its tokenizer does cache words.
LEAST_ROWS = 250_000
CONTESTANTS = {
    "small, one thread": ["--model=small", "--threads=1"],
    "small, two threads": ["--model=small", "--threads=2"],
    "base, one thread": ["--model=base", "--threads=1"],
}
STARTS = 21


def arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has pypostal")
    parser.add_argument("--rounds", type=int, default=3)
    return parser.parse_args()


def parse(file: Path, flags: list[str]) -> Run:
    return measure([FACTEUR, "parse", "--device=cpu", "--format=jsonl", f"--input={file}", *flags])


def libpostal(python: str, file: Path) -> Run:
    return measure([python, ROOT / "benches/libpostal.py", file], keep_stdout=True)


def compare_speed(args: argparse.Namespace, texts: list[str], scratch: Path) -> None:
    rows = max(len(texts), LEAST_ROWS)
    once = write_texts(texts, scratch / "once.jsonl")
    many = write_texts(repeated(texts, rows), scratch / "many.jsonl")
    theirs = []
    ours = defaultdict(list)
    # They take turns, so that a busy machine slows them alike.
    for _ in range(args.rounds):
        theirs.append(float(libpostal(args.python, once).stdout))
        for name, flags in CONTESTANTS.items():
            ours[name].append(parse(many, flags))
    print(f"{len(texts):,} texts. Addresses a second, in libpostal's best round and facteur's median one")
    print(f"  {'libpostal, once loaded':24}{max(theirs):9,.0f}   (its slowest: {min(theirs):,.0f})")
    for name, runs in ours.items():
        rate = rows / median(run.seconds for run in runs)
        memory = max(run.peak_mebibytes for run in runs)
        print(f"  {name:24}{rate:9,.0f} {rate / max(theirs):5.1f}× {memory:5.0f} MiB at the peak")


def compare_start(args: argparse.Namespace, text: str, scratch: Path) -> None:
    file = write_texts([text], scratch / "one.jsonl")
    runs = {"libpostal": [libpostal(args.python, file)]}
    for model in ["small", "base"]:
        runs[model] = [parse(file, [f"--model={model}"]) for _ in range(STARTS)]
    print("One text, from start to exit")
    for name, starts in runs.items():
        milliseconds = 1000 * median(run.seconds for run in starts)
        print(f"  {name:24}{milliseconds:9,.1f} ms {starts[0].peak_mebibytes:7,.0f} MiB")


def main() -> None:
    args = arguments()
    build()
    texts = read_texts(args.files)
    with tempfile.TemporaryDirectory() as folder:
        compare_speed(args, texts, Path(folder))
        compare_start(args, texts[0], Path(folder))


if __name__ == "__main__":
    main()
