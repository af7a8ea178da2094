"""From address files to a model directory. `options.py` has the usage."""

import random
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator

import torch
import transformers
from tqdm import tqdm

import examples
import network
from batches import batches, training_batches
from forward import Arithmetic
from loss import loss_function, validate
from network import Network
from optimiser import Optimiser
from options import options
from run import CHECKPOINT, Progress, discard_if_untrained, load_checkpoint, save_checkpoint
from shortcuts import Shortcuts
from start import start

VALIDATION_EXAMPLES = 8000


def steps(
    args: Namespace, student: Network, shortcuts: Shortcuts, optimiser: Optimiser, progress: Progress
) -> Iterator[None]:
    loss = loss_function(args, student, shortcuts)
    started = time.monotonic() - 60 * progress.minutes
    for batch in training_batches(args, progress.step):
        if progress.share_done(args) >= 1:
            return
        loss(batch.to(student.device)).backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0, error_if_nonfinite=True, foreach=True)
        optimiser.step(progress.learning_rate(args))
        student.zero_grad()
        progress.step += 1
        progress.examples += batch.examples()
        progress.minutes = (time.monotonic() - started) / 60
        yield


def train(args: Namespace) -> None:
    """Goes on from the checkpoint, and leaves in the directory the weights that validated best."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    student = network.load(args.output).to(device)
    shortcuts = Shortcuts.load(args.output)
    optimiser = Optimiser(student, args.bf16)
    progress = load_checkpoint(args, student, optimiser)
    held_out = examples.validation_examples(args, VALIDATION_EXAMPLES)
    validation = [batch.to(device) for batch in batches(held_out, args.batch_tokens)]
    print(f"training on {device} from step {progress.step}", file=sys.stderr)
    training = steps(args, student, shortcuts, optimiser, progress)
    for _ in tqdm(training, total=args.steps, initial=progress.step, disable=None):
        if progress.step % args.validate_every == 0 or progress.share_done(args) >= 1:
            loss, right = validate(student, validation, Arithmetic(args.bf16, shortcuts.int8))
            if is_best := progress.note_validation(loss):
                network.save_weights(student, shortcuts, args.output)
            save_checkpoint(args, student, optimiser, progress)
            done = f"step {progress.step}  {progress.examples:,} examples  {progress.minutes:.1f} min"
            tqdm.write(f"{done}  validation: loss {loss:.4f}, {right:.2%} right{'  best' * is_best}", file=sys.stderr)
    (args.output / CHECKPOINT).unlink()
    subprocess.run([*examples.facteur(args), "checksum", args.output], check=True)
    ending = "stopped early, as validation no longer gained" if progress.has_stalled(args) else "finished"
    print(f"{ending}; `facteur calibrate` can now fit the confidence of {args.output}", file=sys.stderr)


def main() -> None:
    args = options()
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    # Confident predictions give gradients so small that the processor slows down on them.
    torch.set_flush_denormal(True)
    transformers.logging.disable_progress_bar()
    discard_if_untrained(args.output)
    if not (args.output / CHECKPOINT).exists():
        start(args)
    train(args)


if __name__ == "__main__":
    main()
