"""The training recipe, run as a user runs it. Needs models/recipe on PYTHONPATH, and the test build."""

import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import unittest
from argparse import Namespace
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

import network
from batches import IGNORED, MAX_TOKENS, UNMARKED, batches
from forward import Arithmetic, logits
from loss import TagLoss
from run import Progress
from shortcuts import Shortcuts
from start import load_tokenizer, warm_started
from vocabulary import BEGIN, END, train_tokenizer

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests/fixtures"
FACTEUR = ROOT / "target/debug/facteur"
FORMAT_1 = FIXTURES / "format-1"
TINY = ["--layers=1", "--hidden=30", "--heads=3", "--feed-forward=50", "--vocabulary-rows=5000"]


def facteur(*args):
    return subprocess.run([FACTEUR, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def score(rows, *flags):
    return float(re.search(r"full parse +([\d.]+)%", facteur("eval", rows, *flags))[1])


def train(output, *flags):
    command = [sys.executable, ROOT / "models/recipe/train.py", output, FIXTURES / "addresses.csv", *flags]
    return subprocess.Popen([*command, "--facteur", FACTEUR], stderr=subprocess.PIPE, text=True)


def write_codes(path, codes, streets, towns):
    """Rows with a label that the built-in model lacks."""
    dice = random.Random(0)
    lines = []
    for door_code, street in itertools.product(codes, streets):
        postcode, town = dice.choice(towns).split(" ", 1)
        number = str(dice.randint(40, 199))
        parts = dice.sample([door_code, f"{number} {street}"], 2)
        text = dice.choice([", ", " ", "\n"]).join([*parts, f"{postcode} {town}"])
        fields = {"numero": number, "nom_voie": street, "code_postal": postcode, "nom_commune": town}
        fields["digicode"] = door_code
        lines.append(json.dumps({"text": text, "fields": fields}) + "\n")
    path.write_text("".join(lines))
    return path


class Packing(unittest.TestCase):
    def examples(self, lengths):
        return [
            np.array([[BEGIN, 0, 0], *([[3 + n % 99, n % 9, 1]] * (n - 2)), [END, 0, 0]], np.int32) for n in lengths
        ]

    def test_every_example_is_packed_once_whatever_its_length(self):
        lengths = [*range(2, MAX_TOKENS + 1, 5), *[9] * 500]
        packed = list(batches(self.examples(lengths), 256))
        found = [int(n) for batch in packed for n in batch.owners.flatten().bincount()[1:] if n]
        self.assertEqual(sorted(found), sorted(lengths))
        self.assertTrue(all(torch.equal(batch.tags == IGNORED, batch.owners == 0) for batch in packed))

    def test_an_example_scores_as_in_transformers_whatever_shares_its_lane(self):
        model = network.load(ROOT / "models/small")
        (batch,) = batches(self.examples([7, 12, 10]), 32)
        own = batch.owners[0] == 2
        ids = batch.ids[:, own]
        # With no mask, `transformers` takes a jump in the positions for the start of another text.
        alone = model(ids, torch.ones_like(ids), batch.types[:, own], batch.positions[:, own])
        *_, last = logits(model, batch, Arithmetic())
        torch.testing.assert_close(last[own], alone.logits[0], atol=1e-3, rtol=0)


class Loss(unittest.TestCase):
    def test_an_unmarked_word_may_take_a_secondary_label_but_no_primary_one(self):
        model = network.load(ROOT / "models/small")
        (batch,) = batches([np.array([[BEGIN, 0, UNMARKED], [9, 0, UNMARKED], [END, 0, 0]], np.int32)], 32)
        scores = torch.zeros(32, len(network.tags(model)))
        for token, tag in enumerate(["B-batiment", "B-nom_voie", "B-batiment"]):
            scores[token, network.tags(model).index(tag)] = 20
        secondary, primary, marked_as_outside = TagLoss(model)(scores, batch.tags.flatten())[:3].tolist()
        self.assertLess(secondary, 0.01)
        self.assertGreater(primary, marked_as_outside)
        self.assertGreater(marked_as_outside, 5)


class Metadata(unittest.TestCase):
    def test_a_model_that_transformers_saved_takes_no_shortcut(self):
        self.assertTrue(Shortcuts.load(ROOT / "models/small").int8)
        with tempfile.TemporaryDirectory() as folder:
            network.load(ROOT / "models/small").half().save_pretrained(folder)
            self.assertEqual(Shortcuts.load(Path(folder)), Shortcuts())


class WarmStart(unittest.TestCase):
    def test_it_keeps_the_chosen_layers_and_starts_a_new_piece_from_its_old_ones(self):
        old = network.load(FORMAT_1)
        tokenizer = train_tokenizer(["xqzwk"], 300)
        new = warm_started(Namespace(warm_start=FORMAT_1, keep_layers=[0, 2]), tokenizer)
        self.assertEqual(new.config.num_hidden_layers, 2)
        torch.testing.assert_close(new.roberta.encoder.layer[1].state_dict(), old.roberta.encoder.layer[2].state_dict())
        (piece,) = tokenizer.encode("xqzwk", add_special_tokens=False).ids
        pieces = load_tokenizer(FORMAT_1).encode("xqzwk", add_special_tokens=False).ids
        self.assertGreater(len(pieces), 1)
        expected = old.get_input_embeddings().weight[pieces].mean(0)
        torch.testing.assert_close(new.get_input_embeddings().weight[piece], expected)

    def test_the_current_format_changes_none_of_the_old_scores(self):
        model = network.load(FORMAT_1)
        ids = torch.tensor([[BEGIN, 400, 500, END]])
        before = model(ids).logits
        network.upgrade(model, ["FR"])
        after = model(ids, token_type_ids=torch.tensor([[112, 5, 100, 128]])).logits
        torch.testing.assert_close(after[..., : before.shape[-1]], before)


class Stopping(unittest.TestCase):
    def test_a_run_ends_when_validations_stop_gaining(self):
        args = Namespace(steps=100, minutes=10, patience=2)
        progress = Progress(step=10)
        self.assertEqual([progress.note_validation(loss) for loss in (3, 4, 2, 2.5)], [True, False, True, False])
        self.assertEqual(progress.share_done(args), 0.1)
        progress.note_validation(2.1)
        self.assertEqual(progress.share_done(args), 1)


class Recipe(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.model = self.folder / "model"

    def finish(self, *flags, status=0):
        with train(self.model, *flags) as run:
            log = run.stderr.read()
        self.assertEqual(run.returncode, status, log)
        return log

    def test_an_interrupted_run_resumes_and_its_model_is_served_as_transformers_reads_it(self):
        flags = [*TINY, "--steps=900", "--validate-every=100", "--batch-tokens=1024", "--learning-rate=0.01"]
        with train(self.model, *flags) as run:
            next(line for line in run.stderr if line.startswith("step 200"))
            run.kill()
        self.assertIn("seed was 1", self.finish(*flags, "--seed=2", status=1))
        self.assertRegex(self.finish(*flags), r"(?s)from step [2-8]00.*step 900")
        self.assertIn("not empty", self.finish(*flags, status=1))

        fields = {"numero": "2", "nom_voie": "rue des Alouettes", "code_postal": "35000", "nom_commune": "Rennes"}
        text = " ".join(fields.values())
        rows = self.folder / "rows.jsonl"
        rows.write_text(json.dumps({"text": text, "fields": fields}))
        serve = [FACTEUR, "serve", "--model", self.model, "--listen", "127.0.0.1:0"]
        server = self.enterContext(subprocess.Popen(serve, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        address = next(found[0] for line in server.stderr if (found := re.search(r"127\.0\.0\.1:\d+", line)))
        self.assertEqual(score(rows, "--server", address), 100)

        tokenizer = AutoTokenizer.from_pretrained(self.model)
        model = AutoModelForTokenClassification.from_pretrained(self.model)
        inputs = json.loads(facteur("encode", "--model", self.model, text))
        ids = inputs["input_ids"]
        self.assertEqual(ids, tokenizer.encode(text))
        best = model(**{name: torch.tensor([values]) for name, values in inputs.items()}).logits[0].argmax(-1).tolist()
        pieces = zip(tokenizer.convert_ids_to_tokens(ids), best, strict=True)
        tags = [model.config.id2label[tag] for piece, tag in pieces if piece.startswith("Ġ")]
        self.assertEqual(tags, ["B-numero", "B-nom_voie", "I-nom_voie", "I-nom_voie", "B-code_postal", "B-nom_commune"])

    def test_fine_tuning_learns_a_new_label_and_keeps_the_rest(self):
        mine = write_codes(
            self.folder / "mine.jsonl",
            ["code 12A", "code 4471", "digicode B52", "code 9B", "digicode 2580", "code A7", "digicode 36", "code 805"],
            ["rue Haute", "avenue Jean Moulin", "bd de la Mer", "chemin des Vignes", "place du Marché", "r Pasteur"],
            ["29200 Brest", "14000 Caen", "42000 Saint-Étienne", "80100 Abbeville", "17000 La Rochelle"],
        )
        unseen = write_codes(
            self.folder / "unseen.jsonl",
            ["code 31B", "digicode 7714", "code 6", "digicode A19", "code 5520"],
            ["impasse des Merles", "quai Victor Hugo", "rue de la Liberté", "route de Vannes"],
            ["21000 Dijon", "72000 Le Mans", "13100 Aix-en-Provence"],
        )
        self.assertIn("new labels: digicode", self.finish("--start-from", ROOT / "models/small", "--rows", mine))
        self.assertGreaterEqual(score(unseen, "--model", self.model), 90)
        rest = self.folder / "rest.jsonl"
        lines = (FIXTURES / "held_out.jsonl").read_bytes().splitlines(keepends=True)
        rest.write_bytes(b"".join(line for line in lines if not re.search(r"(?i)(digi|\b)code\b(?!_)", line.decode())))
        # Four rows. Training differs a little from one processor to the next.
        self.assertGreaterEqual(score(rest, "--model", self.model), score(rest, "--model", ROOT / "models/small") - 3)

    def test_a_model_of_the_first_format_is_fine_tuned_in_that_format(self):
        self.finish("--start-from", FORMAT_1, "--steps=20")
        self.assertEqual(network.tags(network.load(self.model)), network.tags(network.load(FORMAT_1)))
        self.assertEqual(Shortcuts.load(self.model), Shortcuts())
        self.assertEqual((self.model / "communes.txt").read_bytes(), (FORMAT_1 / "communes.txt").read_bytes())
        # Eight rows of nine. Training differs a little from one processor to the next.
        self.assertGreaterEqual(score(FIXTURES / "labelled.jsonl", "--model", self.model), 88)

    def test_a_failed_start_can_be_corrected_and_a_model_distilled_with_a_judge(self):
        flags = ["--teacher", ROOT / "models/small", *TINY, "--steps=20"]
        self.assertIn('no model "absent"', self.finish(*flags, "--judge=absent", status=1))
        self.assertIn("step 20", self.finish(*flags, "--judge=small"))
        vocabularies = [AutoTokenizer.from_pretrained(model).get_vocab() for model in (self.model, flags[1])]
        self.assertEqual(*vocabularies)

    def test_a_bad_row_is_named_before_anything_is_written(self):
        rows = self.folder / "rows.jsonl"
        rows.write_text(json.dumps({"text": "Brest", "fields": {"nom_commune": "Caen"}}))
        self.assertIn("row 1: its nom_commune is not in the text", self.finish("--rows", rows, status=1))
        self.assertFalse(self.model.exists())
