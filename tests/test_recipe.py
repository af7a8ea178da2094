"""The training recipe's labelling. Run with models/recipe on PYTHONPATH."""

import unittest

from batches import IGNORED, TAGS, tags_of
from vocabulary import train_tokenizer


class Tags(unittest.TestCase):
    def test_each_word_gets_its_tag_however_the_vocabulary_cuts_it(self):
        row = {
            "text": "chez X, 12B rue d'Igé\n61130 Igé-le-Haut",
            "spans": {"numero": (8, 10), "rep": (10, 11), "nom_voie": (12, 21), "nom_commune": (28, 39)},
        }
        expected = ["O"] * 4 + ["B-numero", "B-rep", "B-nom_voie", "I-nom_voie", "I-nom_voie", "O", "O"]
        expected += ["B-nom_commune"] + ["I-nom_commune"] * 4 + ["O"]
        # The smaller vocabulary has no merges, so every word starts with a bare space.
        for size in (259, 400):
            encoding = train_tokenizer([row["text"]], size).encode(row["text"])
            self.assertEqual([TAGS[tag] for tag in tags_of(encoding, row) if tag != IGNORED], expected)
