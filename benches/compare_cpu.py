"""Times the forward pass on one core beside ONNX Runtime and PyTorch. All get zeros as hints, at the same cost.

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

from harness import ROOT, build, plot, read_texts
from peers import peers, tokens_per_second
from shapes import MODELS, make_wide

BATCH_SIZES = [1, 4, 16, 64, 256]
OUR_BATCH_SIZE = 64
SECONDS = 0.4

# Contestants take turns within each round, so that a busy neighbour slows them alike.
Rounds = dict[str, list[float]]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--plot", type=Path, help="where to draw throughput against batch size")
    return parser.parse_args()


def our_rates(model: Path, sequences: list[list[int]], size: int) -> tuple[dict[str, float], dict[str, float]]:
    """Tokens a second on each instruction set, fastest first, and the products a second that it could do at most."""
    command = [ROOT / "target/release/examples/cpu-trial", model, str(size), str(int(1000 * SECONDS))]
    figures = json.loads(subprocess.check_output(list(map(str, command)), input=json.dumps(sequences).encode()))
    return dict(figures["tokens_per_second"]), figures["peak_products_per_second"]


def products_per_token(model: Path) -> int:
    config = json.loads((model / "config.json").read_text())
    hidden = config["hidden_size"]
    wide = config["intermediate_size"]
    return int(config["num_hidden_layers"] * hidden * (4 * hidden + 2 * wide) + hidden * len(config["id2label"]))


def compare_forward(args: argparse.Namespace, model: Path, texts: list[str], scratch: Path) -> None:
    sequences = [encoded.ids for encoded in Tokenizer.from_file(str(model / "tokenizer.json")).encode_batch(texts)]
    random.Random(0).shuffle(sequences)
    length = mean(map(len, sequences))
    is_default = model.name == "small"

    curves: dict[str, dict[float, float]] = defaultdict(dict)
    best = {}
    alone = {}
    for name, variants in peers(model, scratch).items():
        tried = {
            (peer, size): tokens_per_second(peer, sequences, size, SECONDS) for peer in variants for size in BATCH_SIZES
        }
        best[name] = max(tried, key=tried.__getitem__)
        alone[name] = max(((peer, 1) for peer in variants), key=tried.__getitem__)
        curves[name] = {size: max(tried[peer, size] for peer in variants) / length for size in BATCH_SIZES}
    if args.plot and is_default:
        for size in BATCH_SIZES:
            for device, rate in our_rates(model, sequences, size)[0].items():
                curves[f"facteur, {device}"][size] = rate / length
        plot(args.plot, ("Addresses in a batch", "Addresses a second"), curves, log_x=True)

    for title, entrants, our_size in [("in batches", best, OUR_BATCH_SIZE), ("alone", alone, 1)][: 1 + is_default]:
        rounds: Rounds = defaultdict(list)
        shares: Rounds = defaultdict(list)
        for _ in range(args.rounds):
            for name, (peer, size) in entrants.items():
                rounds[f"{name}, {size} at once"].append(tokens_per_second(peer, sequences, size, SECONDS) / length)
            rates, peaks = our_rates(model, sequences, our_size)
            for device, rate in rates.items():
                rounds[f"facteur, {device}"].append(rate / length)
            for device, peak in peaks.items():
                shares[device].append(rates[device] * products_per_token(model) / peak)
        report(f"Forward pass, {model.name}, {title}, {length:.1f} tokens: addresses/s", rounds)
        for device, share in shares.items():
            print(f"  {device} reaches {median(share):.0%} of its peak")


def report(title: str, rounds: Rounds) -> None:
    print(f"\n{title} (median, then range)")
    for name, figures in rounds.items():
        print(f"  {name:40}{median(figures):9,.0f}   {min(figures):,.0f} to {max(figures):,.0f}", flush=True)


def main() -> None:
    args = arguments()
    build("--example=cpu-trial")
    texts = read_texts(args.files)
    with tempfile.TemporaryDirectory() as folder:
        for model in [MODELS / "small", MODELS / "base", make_wide(Path(folder) / "wide")]:
            compare_forward(args, model, texts, Path(folder))


if __name__ == "__main__":
    main()
