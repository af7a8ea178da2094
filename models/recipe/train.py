"""Trains a tokenizer and a RoBERTa token classifier from scratch on the rows piped in.

facteur synth adresses-35.csv.gz | python models/recipe/train.py my-model
"""

import argparse
import json
import random
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer
from transformers import RobertaConfig, RobertaForTokenClassification

from batches import FIRST_POSITION, MAX_TOKENS, TAGS, Row, batches
from vocabulary import PADDING, SPECIAL_TOKENS, train_tokenizer

STEPS_BETWEEN_CHECKPOINTS = 1000
WARM_UP_STEPS = 300


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the model directory to write")
    parser.add_argument("--start-from", type=Path, help="a model directory whose shape, vocabulary and weights to take")
    parser.add_argument("--layers", type=int, default=3)
    parser.add_argument("--heads", type=int, default=4)
    parser.add_argument("--hidden", type=int, default=64)
    parser.add_argument("--feed-forward", type=int, default=128)
    parser.add_argument("--vocabulary", type=int, default=10_000)
    parser.add_argument("--vocabulary-rows", type=int, default=500_000)
    parser.add_argument("--steps", type=int, default=70_000)
    parser.add_argument("--batch-tokens", type=int, default=2048)
    parser.add_argument("--learning-rate", type=float, default=3e-3)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def new_model(args: argparse.Namespace, vocabulary: int) -> RobertaForTokenClassification:
    config = RobertaConfig(
        architectures=["RobertaForTokenClassification"],
        dtype="float16",
        vocab_size=vocabulary,
        num_hidden_layers=args.layers,
        num_attention_heads=args.heads,
        hidden_size=args.hidden,
        intermediate_size=args.feed_forward,
        max_position_embeddings=FIRST_POSITION + MAX_TOKENS,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
        # No example is seen twice, so there is nothing for dropout to prevent.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        initializer_range=0.05,
        id2label=dict(enumerate(TAGS)),
        label2id={tag: index for index, tag in enumerate(TAGS)},
    )
    model = RobertaForTokenClassification(config)
    # Sinusoids let attention find a token's neighbours from the first step.
    positions = model.roberta.embeddings.position_embeddings.weight
    angles = torch.outer(torch.arange(len(positions)), torch.logspace(0, -2.5, args.hidden // 2))
    positions.data = 0.1 * torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
    return model


def train(
    model: RobertaForTokenClassification, data: Iterator[dict[str, torch.Tensor]], args: argparse.Namespace
) -> Iterator[str]:
    """Yields a progress line whenever a checkpoint is due, and at the end."""
    # Decay would erase the positions that only rare, long texts reach.
    decayed = [weight for name, weight in model.named_parameters() if weight.dim() > 1 and "position" not in name]
    others = [weight for name, weight in model.named_parameters() if weight.dim() == 1 or "position" in name]
    groups = [{"params": decayed, "weight_decay": 0.02}, {"params": others, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, lr=args.learning_rate, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / args.steps)
    )
    start, examples, losses = time.monotonic(), 0, []
    for step in range(1, args.steps + 1):
        batch = next(data, None) or sys.exit(f"the examples ran out at step {step} of {args.steps}")
        loss = model(**batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        examples += len(batch["labels"])
        losses.append(loss.item())
        if step % STEPS_BETWEEN_CHECKPOINTS == 0 or step == args.steps:
            minutes = (time.monotonic() - start) / 60
            yield f"step {step}  examples {examples:,}  loss {sum(losses) / len(losses):.4f}  {minutes:.1f} min"
            losses.clear()


def save(model: RobertaForTokenClassification, tokenizer: Tokenizer, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    model.config.save_pretrained(directory)
    tokenizer.save(str(directory / "tokenizer.json"), pretty=False)
    # Left to itself, `AutoTokenizer` would build RoBERTa's stock tokenizer, which folds nothing.
    loader = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": SPECIAL_TOKENS[PADDING]}
    (directory / "tokenizer_config.json").write_text(json.dumps(loader) + "\n")
    weights = {name: weight.half() for name, weight in model.state_dict().items()}
    save_file(weights, directory / "model.safetensors", metadata={"format": "pt"})


def main() -> None:
    args = arguments()
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    # Confident predictions give gradients so small that the processor slows down on them.
    torch.set_flush_denormal(True)
    rows: Iterator[Row] = map(json.loads, sys.stdin.buffer)
    if args.start_from:
        tokenizer = Tokenizer.from_file(str(args.start_from / "tokenizer.json"))
        model = RobertaForTokenClassification.from_pretrained(args.start_from, dtype=torch.float32)
        model.config.dtype = torch.float16
    else:
        tokenizer = train_tokenizer((row["text"] for row in islice(rows, args.vocabulary_rows)), args.vocabulary)
        model = new_model(args, tokenizer.get_vocab_size())
    for progress in train(model, batches(rows, tokenizer, args.batch_tokens), args):
        save(model, tokenizer, args.output)
        print(progress, file=sys.stderr)


if __name__ == "__main__":
    main()
