"""A training run's state: its schedule, its stopping rule and its checkpoint."""

import math
import sys
from argparse import Namespace
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from optimiser import Optimiser

CHECKPOINT = "checkpoint.pt"
WARM_UP_STEPS = 300
# These can differ when a run is resumed, since they change neither the model nor its schedule.
FREE_OPTIONS = {"output", "facteur", "workers", "bf16", "compile"}
GAZETTEER = "gazetteer.safetensors"
# Which of these a model has depends on its format. Training leaves them as they are.
PLACE_FILES = [GAZETTEER, "communes.txt"]
RECIPES_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", *PLACE_FILES]


@dataclass
class Progress:
    step: int = 0
    examples: int = 0
    minutes: float = 0.0
    best_loss: float = math.inf
    validations_since_best: int = 0

    def has_stalled(self, args: Namespace) -> bool:
        return bool(self.validations_since_best >= args.patience)

    def share_done(self, args: Namespace) -> float:
        if self.has_stalled(args):
            return 1.0
        return float(max(self.step / args.steps, self.minutes / args.minutes))

    def learning_rate(self, args: Namespace) -> float:
        warm_up = (self.step + 1) / min(WARM_UP_STEPS, args.steps / 10)
        return float(args.learning_rate * min(warm_up, 1 - self.share_done(args)))

    def note_validation(self, loss: float) -> bool:
        """Whether this is the best yet."""
        is_best = loss < self.best_loss
        self.best_loss = min(self.best_loss, loss)
        self.validations_since_best = 0 if is_best else self.validations_since_best + 1
        return is_best


def save_checkpoint(args: Namespace, network: torch.nn.Module, optimiser: Optimiser, progress: Progress) -> None:
    state = {
        "options": fixed_options(args),
        "network": network.state_dict(),
        "optimiser": optimiser.state_dict(),
        "progress": asdict(progress),
    }
    unfinished: Path = args.output / f"{CHECKPOINT}.part"
    torch.save(state, unfinished)
    unfinished.replace(args.output / CHECKPOINT)


def load_checkpoint(args: Namespace, network: torch.nn.Module, optimiser: Optimiser) -> Progress:
    state = torch.load(args.output / CHECKPOINT, map_location="cpu")
    given = fixed_options(args)
    if changed := [f"{name} was {was}" for name, was in state["options"].items() if given.get(name) != was]:
        sys.exit(f"{args.output} holds an unfinished run, whose {'; '.join(changed)}. Repeat that, or delete it")
    network.load_state_dict(state["network"])
    optimiser.load_state_dict(state["optimiser"])
    return Progress(**state["progress"])


def discard_if_untrained(directory: Path) -> None:
    """A run that failed before its first validation has nothing to resume, and its options may be at fault."""
    checkpoint = directory / CHECKPOINT
    if checkpoint.exists() and torch.load(checkpoint, map_location="cpu")["progress"]["step"] == 0:
        for name in [*RECIPES_FILES, CHECKPOINT]:
            (directory / name).unlink(missing_ok=True)


def fixed_options(args: Namespace) -> dict[str, str]:
    return {name: str(value) for name, value in vars(args).items() if name not in FREE_OPTIONS}
