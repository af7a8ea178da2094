"""Trains a model directory from address files. Run it again to resume an interrupted run.

python models/recipe/train.py my-model adresses-*.csv.gz
python models/recipe/train.py my-model adresses-35.csv.gz --start-from models/small --rows mine.jsonl
"""

import argparse
from pathlib import Path

MODELS = Path(__file__).resolve().parents[1]

# Defaults, by what is being trained.
FROM_SCRATCH = {"steps": 100_000, "validate_every": 1000, "rows_rate": 0.08}
SHAPES = {
    "small": {"layers": 3, "heads": 4, "hidden": 64, "feed_forward": 128, "learning_rate": 3e-3},
    "base": {"layers": 6, "heads": 8, "hidden": 128, "feed_forward": 256, "learning_rate": 1.5e-3},
    "wide": {"layers": 6, "heads": 8, "hidden": 128, "feed_forward": 3072, "learning_rate": 8e-4},
}
FINE_TUNING = {"steps": 600, "validate_every": 50, "rows_rate": 0.2, "learning_rate": 5e-4}


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def positive_real(text: str) -> float:
    if not (number := float(text)) > 0:
        raise ValueError(text)
    return number


def probability(text: str) -> float:
    if not 0 < (number := float(text)) <= 1:
        raise ValueError(text)
    return number


def layer_numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def model_directory(text: str) -> Path:
    if not all((Path(text) / name).is_file() for name in ("config.json", "model.safetensors", "tokenizer.json")):
        raise argparse.ArgumentTypeError(f"{text} is not a model directory")
    return Path(text)


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the model directory to write")
    parser.add_argument("addresses", type=Path, nargs="+", help="files of the Base Adresse Nationale")

    add = parser.add_argument_group("examples, from `facteur synth`").add_argument
    add("--lists", type=Path, help="a folder of French word lists")
    add("--countries", type=Path, help="a folder that holds the addresses and towns of other countries")
    add("--abroad-rate", type=float, default=0.1, help="the share of the generated addresses that are abroad")
    add("--rows", type=Path, help="labelled rows to mix in, besides the recipe's own")
    add("--rows-rate", type=float, help="their share of the examples (0.08; 0.2 with --start-from)")
    add("--judge", help="drop most of the examples that this model is sure of")
    add("--workers", type=positive, default=0, help="make batches in this many other processes, to keep up with a GPU")
    add("--facteur", help="the binary (default: build and run this checkout's)")

    add = parser.add_argument_group("model").add_argument
    add("--start-from", type=model_directory, help="a model directory to fine-tune, with its shape and vocabulary")
    add("--warm-start", type=model_directory, help="a model directory whose weights a new model starts with")
    add("--keep-layers", type=layer_numbers, help="with --warm-start: the layers to keep, such as 0,2 or 0,1,1")
    add("--new-vocabulary", action="store_true", help="with --warm-start: learn a vocabulary from the examples")
    add("--gazetteer", type=Path, help="a file from `facteur gazetteer` (default: the built-in one)")
    add("--query-countries", default="FR", help="where a new model may give a query, such as FR,BE (default: FR)")
    add("--exit-confidence", type=probability, default=0.9, help="how sure a new model must be to stop after a layer")
    add("--teacher", type=model_directory, help="a model directory to distil, with its vocabulary")
    add("--shape", choices=SHAPES, help="sets the next four, and the learning rate (default: small)")
    for size in ("--layers", "--heads", "--hidden", "--feed-forward"):
        add(size, type=positive)
    add("--vocabulary", type=positive, default=10_000, help="the number of BPE pieces")
    add("--vocabulary-rows", type=positive, default=500_000, help="the examples to learn them from")

    add = parser.add_argument_group("schedule").add_argument
    add("--steps", type=positive, help="(100,000; 600 with --start-from)")
    add("--minutes", type=positive_real, default=float("inf"), help="shorten the schedule so as to end in this time")
    add("--learning-rate", type=positive_real, help="at its peak")
    add("--batch-tokens", type=positive, default=2048)
    add("--validate-every", type=positive, help="steps between validations and checkpoints")
    add("--patience", type=positive, default=20, help="stop after this many validations with no gain")
    add("--seed", type=positive, default=1)
    add("--bf16", action="store_true", help="faster on processors and GPUs that have it, slower on others")
    add("--compile", action="store_true", help="faster, after a few minutes; needs a C++ compiler")

    given, _ = parser.parse_known_intermixed_args()
    has_shape = any([given.shape, given.layers, given.heads, given.hidden, given.feed_forward])
    if has_shape and (given.start_from or given.warm_start):
        parser.error("--start-from and --warm-start keep that model's shape")
    if given.start_from and given.warm_start:
        parser.error("give --start-from to fine-tune a model, or --warm-start to make a new one")
    if (given.keep_layers or given.new_vocabulary) and not given.warm_start:
        parser.error("--keep-layers and --new-vocabulary need --warm-start")
    parser.set_defaults(**(FINE_TUNING if given.start_from else FROM_SCRATCH | SHAPES[given.shape or "small"]))
    return parser.parse_intermixed_args()
