"""Checks the kernels on a real GPU, and times them beside PyTorch. Needs no Rust on that machine.

cargo build --release --example gpu-trial
python benches/compare_gpu.py target/release/examples/gpu-trial directory.jsonl queries.jsonl typed.jsonl
"""

import argparse
import json
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from transformers import RobertaForTokenClassification

from shapes import MODELS, make_wide

LEAST_PARITY = 0.999
SANITIZER_TOOLS = ["memcheck", "racecheck", "initcheck", "synccheck"]
# PyTorch pads, so it may gain from cutting a batch, sorted by length, into parts.
PYTORCH_PARTS = [1, 4, 16]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", type=Path, help="the gpu-trial binary")
    parser.add_argument("files", type=Path, nargs="+", help="labelled rows, of which only the text is used")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 64, 1024, 16384], help="addresses in a batch")
    parser.add_argument("--skip", nargs="+", choices=["parity", "crowding", "sanitizer", "speed"], default=[])
    parser.add_argument("--pytorch-device", default="cuda")
    args = parser.parse_args()
    args.trial = args.trial.resolve()
    if "sanitizer" not in args.skip and not shutil.which("compute-sanitizer"):
        parser.error("compute-sanitizer is not on the path; add it, or pass --skip sanitizer")
    return args


def trial(args: argparse.Namespace, task: str, model: Path, *flags: str) -> dict[str, Any]:
    figures: dict[str, Any] = json.loads(subprocess.check_output([args.trial, task, model, *args.files, *flags]))
    return figures


def has_parity(args: argparse.Namespace, model: Path) -> bool:
    figures = trial(args, "parity", model)
    print(f"{model.name} on {figures['device']}: the reference's fields on {figures['same']} of {figures['rows']} rows")
    return bool(figures["same"] >= LEAST_PARITY * figures["rows"])


def bears_crowding(args: argparse.Namespace, model: Path, tool: str | None = None) -> bool:
    print(f"{model.name}, crowded, under {tool or 'no sanitizer'}", flush=True)
    command = [args.trial, "crowding", model, *args.files]
    if tool:
        command = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", *command, "--addresses=16"]
    return subprocess.call(command) == 0


@torch.inference_mode()
def pytorch_seconds(network: RobertaForTokenClassification, sequences: list[list[int]], parts: int) -> float:
    """From padded ids in the host's memory to logits there, in the median pass."""
    padding = network.config.pad_token_id or 0
    rows = sorted(map(torch.tensor, sequences), key=len)
    size = math.ceil(len(sequences) / parts)
    pad = torch.nn.utils.rnn.pad_sequence
    batches = [pad(rows[at : at + size], batch_first=True, padding_value=padding) for at in range(0, len(rows), size)]
    times: list[float] = []
    while len(times) < 5 or sum(times[1:]) < 1:
        start = time.perf_counter()
        on_device = [batch.to(network.device, non_blocking=True) for batch in batches]
        try:
            for logits in [network(input_ids=ids, attention_mask=ids != padding).logits for ids in on_device]:
                logits.cpu()
        except torch.OutOfMemoryError:
            return float("inf")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare_speed(args: argparse.Namespace, model: Path) -> None:
    network = RobertaForTokenClassification.from_pretrained(model, dtype=torch.float16).to(args.pytorch_device)
    for size in args.sizes:
        figures = trial(args, "speed", model, f"--addresses={size}")
        ours = figures["seconds"]
        theirs = min(pytorch_seconds(network, figures["ids"], parts) for parts in PYTORCH_PARTS if parts <= size)
        print(
            f"{model.name:6}{size:7} addresses {ours * 1e6:10.0f} µs {size / ours:10.0f}/s"
            f"   PyTorch {theirs * 1e6:10.0f} µs {theirs / ours:6.1f}×"
        )


def main() -> None:
    args = arguments()
    with tempfile.TemporaryDirectory() as folder:
        trained = [MODELS / "small", MODELS / "base"]
        shapes = [*trained, make_wide(Path(folder) / "wide")]
        passed = []
        if "parity" not in args.skip:
            passed += [has_parity(args, model) for model in trained]
        if "crowding" not in args.skip:
            passed += [bears_crowding(args, model) for model in shapes]
        if "sanitizer" not in args.skip:
            passed += [bears_crowding(args, model, tool) for model in shapes for tool in SANITIZER_TOOLS]
        if "speed" not in args.skip:
            for model in shapes:
                compare_speed(args, model)
    if not all(passed):
        sys.exit("a check failed")


if __name__ == "__main__":
    main()
