"""The models that the benchmarks run."""

import shutil
from pathlib import Path

from transformers import RobertaConfig, RobertaForTokenClassification

MODELS = Path(__file__).resolve().parents[1] / "models"


def make_wide(directory: Path) -> Path:
    """Speed does not depend on the weights, so these are random."""
    config = RobertaConfig.from_pretrained(MODELS / "base", intermediate_size=3072)
    RobertaForTokenClassification(config).half().save_pretrained(directory)
    shutil.copyfile(MODELS / "base/tokenizer.json", directory / "tokenizer.json")
    return directory
