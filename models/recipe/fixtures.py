"""Records what `transformers` computes, for tests/transformers.rs. Rerun it when a built-in model changes.

python models/recipe/fixtures.py target/release/facteur
"""

import json
import subprocess
import sys
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, RobertaConfig, RobertaForTokenClassification

from network import save
from shortcuts import Shortcuts
from vocabulary import train_tokenizer

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures"

TEXTS_WITH_LOGITS = [
    "",
    "mr toto 1 rue de la victoire bp 795 paris",
    "12B, Bd de l'Hôtel-de-Ville\r\nCS50510 - 69002 LYON CÉDEX 02",
    "Société Œuf & Cie, Bât. C, 3ᵉ étage, 1450 route de Saint-Éloi (face à la gare), 07300 Tournon-sur-Rhône",
]
TEXTS_FOR_FOLDING = [
    " \n Cre\u0301teil\u00a0\u200b–\u202fVal\u00ad-de-Marne\0 \t",
    "l’Haÿ « Æ » “ß” ‘x’ a_b `c` d´e İ ΟΔΟΣ",
    "1 12 123 1234 123456789 12-14 12 -14 a--b -a A2 é345 2b 1½ №7 ﬁn ２３４ ٣٤٥",
    "🏠\ufe0f 👨\u200d👩 東京都 улица RÃ©publique R\ufffdpublique",
    "a\n\nb\tc\u2028d\x85e \n \0 \n f\x1fg\x7fh,\n-i",
    "8 rue des LilasBP 40, allée VerteRennes LILASBP40 lilasbp 4 McDonald LeClerc ÉtéÉvry étéEvry abcD abcDÉ BPBP 1",
]


def make_odd_model(directory: Path) -> None:
    """Random weights, in a shape where nothing is a multiple of a vector."""
    torch.manual_seed(0)
    tokenizer = train_tokenizer(TEXTS_WITH_LOGITS, 301)
    config = RobertaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=21,
        num_attention_heads=3,
        intermediate_size=37,
        num_hidden_layers=2,
        max_position_embeddings=131,
        id2label=dict(enumerate(["B-street", "B-city", "O", "I-city", "I-street"])),
    )
    model = RobertaForTokenClassification(config)
    for name, weight in model.named_parameters():
        torch.nn.init.normal_(weight, mean=1.0 if name.endswith("LayerNorm.weight") else 0.0, std=0.3)
    save(model, tokenizer, Shortcuts(), directory)


def token_types(directory: Path, text: str) -> list[int]:
    output = subprocess.run([sys.argv[1], "encode", f"--model={directory}", text], check=True, capture_output=True)
    types: list[int] = json.loads(output.stdout)["token_type_ids"]
    return types


def record(directory: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(directory)
    model = AutoModelForTokenClassification.from_pretrained(directory, dtype=torch.float32)
    lines = []
    for text in TEXTS_WITH_LOGITS + TEXTS_FOR_FOLDING:
        ids = tokenizer.encode(text)
        line = {"text": text, "ids": ids}
        if text in TEXTS_WITH_LOGITS:
            types = token_types(directory, text)
            logits = model(torch.tensor([ids]), token_type_ids=torch.tensor([types])).logits.flatten().tolist()
            line |= {"types": types, "logits": [round(logit, 5) for logit in logits]}
        lines.append(json.dumps(line))
    (FIXTURES / f"{directory.name}.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    # Once made it stays as it is, and so shows that a stored model directory still opens.
    if not (FIXTURES / "odd").exists():
        make_odd_model(FIXTURES / "odd")
    record(FIXTURES / "odd")
    record(ROOT / "models/small")
    record(ROOT / "models/base")
