"""Trains the byte-level BPE vocabulary."""

import json
from collections.abc import Iterable
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

# RoBERTa's own order, which its default configuration assumes.
SPECIAL_TOKENS = ["<s>", "<pad>", "</s>"]
BEGIN, PADDING, END = range(3)


def with_current_folding(tokenizer: Tokenizer) -> Tokenizer:
    description = json.loads(tokenizer.to_str())
    description["normalizer"] = json.loads(Path(__file__).with_name("folding.json").read_bytes())
    return Tokenizer.from_str(json.dumps(description))


def train_tokenizer(texts: Iterable[str], size: int) -> Tokenizer:
    tokenizer = with_current_folding(Tokenizer(models.BPE()))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.RobertaProcessing(
        ("</s>", END), ("<s>", BEGIN), trim_offsets=False, add_prefix_space=False
    )
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=SPECIAL_TOKENS,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer
