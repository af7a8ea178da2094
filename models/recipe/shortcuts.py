"""What the CPU may leave out when it runs a model that was trained for it."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open

# These two must match src/model/shortcuts.rs.
LARGEST_INPUT = 127
LARGEST_WEIGHT = 63


@dataclass(frozen=True)
class Shortcuts:
    """They are kept in the metadata of the weights' file, which `transformers` does not write back.

    So a model that was fine-tuned there, without them, loses them.
    """

    # A text leaves after a layer if the product of its tokens' best probabilities is over this.
    exit_confidence: float | None = None
    int8: bool = False

    @staticmethod
    def load(directory: Path) -> "Shortcuts":
        with safe_open(directory / "model.safetensors", "pt") as file:
            metadata = file.metadata() or {}
        confidence = metadata.get("exit_confidence")
        return Shortcuts(float(confidence) if confidence else None, metadata.get("products") == "int8")

    def metadata(self) -> dict[str, str]:
        exits = {"exit_confidence": str(self.exit_confidence)} if self.exit_confidence else {}
        return exits | ({"products": "int8"} if self.int8 else {})


def rounded(rows: torch.Tensor, largest: int) -> torch.Tensor:
    """Rounds each row to integers up to `largest`, times a unit of its own. Gradients pass as if it did nothing."""
    exact = rows.detach().float()
    unit = exact.abs().amax(-1, keepdim=True).clamp(min=1e-10) / largest
    return rows + ((exact / unit).round() * unit - exact)
