"""Times the forward pass on one core beside ONNX Runtime and PyTorch. They run every layer, with zeros as hints.

python benches/compare_cpu.py directory.jsonl queries.jsonl typed.jsonl
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from tokenizers import Tokenizer

from harness import ROOT, build, read_texts
from peers import peers, tokens_per_second
from shapes import MODELS

BATCH_SIZES = [16, 64, 256]
OUR_BATCH_SIZE = 64
SECONDS = 0.4

# Contestants take turns within each round, so that a busy neighbour slows them alike.
Rounds = dict[str, list[float]]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--rounds", type=int, default=5)
    return parser.parse_args()


def our_rates(model: Path, texts: list[str], size: int) -> dict[str, float]:
    """Tokens a second on each instruction set."""
    command = [ROOT / "target/release/examples/cpu-trial", model, str(size), str(int(1000 * SECONDS))]
    return dict(json.loads(subprocess.check_output(list(map(str, command)), input=json.dumps(texts).encode())))


def compare_forward(args: argparse.Namespace, model: Path, texts: list[str], scratch: Path) -> None:
    sequences = [encoded.ids for encoded in Tokenizer.from_file(str(model / "tokenizer.json")).encode_batch(texts)]
    length = mean(map(len, sequences))
    best = {}
    for name, variants in peers(model, scratch).items():
        tried = {
            (peer, size): tokens_per_second(peer, sequences, size, SECONDS) for peer in variants for size in BATCH_SIZES
        }
        best[name] = max(tried, key=tried.__getitem__)

    rounds: Rounds = defaultdict(list)
    for _ in range(args.rounds):
        for name, (peer, size) in best.items():
            rounds[f"{name}, {size} at once"].append(tokens_per_second(peer, sequences, size, SECONDS) / length)
        for device, rate in our_rates(model, texts, OUR_BATCH_SIZE).items():
            rounds[f"facteur, {device}"].append(rate / length)
    report(f"Forward pass, {model.name}, {length:.1f} tokens: addresses/s", rounds)


def report(title: str, rounds: Rounds) -> None:
    print(f"\n{title} (median, then range)")
    for name, figures in rounds.items():
        print(f"  {name:48}{median(figures):9,.0f}   {min(figures):,.0f} to {max(figures):,.0f}", flush=True)


def main() -> None:
    args = arguments()
    build("--example=cpu-trial")
    texts = read_texts(args.files)
    random.Random(0).shuffle(texts)
    with tempfile.TemporaryDirectory() as folder:
        for model in [MODELS / "small", MODELS / "base"]:
            compare_forward(args, model, texts, Path(folder))


if __name__ == "__main__":
    main()
