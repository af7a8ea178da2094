"""Has an earlier release write a model directory, a journal and an index, and opens them with this one.

python tests/test_upgrade.py OLD_BINARY OLD_MODELS_FOLDER NEW_BINARY
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

ROOT = Path(__file__).resolve().parents[1]
BASE = ROOT / "examples/data/adresses.csv"
SOME_ROWS_FAILED = 3
HOUSE = {
    "geometry": {"coordinates": [2.34, 48.87]},
    "properties": {
        "id": "75109_9753_00001",
        "label": "1 Rue de la Victoire 75009 Paris",
        "type": "housenumber",
        "score": 0.95,
        "housenumber": "1",
        "street": "Rue de la Victoire",
        "postcode": "75009",
        "city": "Paris",
        "citycode": "75109",
    },
}


class Geocoder(BaseHTTPRequestHandler):
    """Gives the server's `features` for any query, but fails on Brest until it has none."""

    def do_GET(self):
        body = json.dumps({"features": self.server.features}).encode()
        self.send_response(500 if self.server.features and "brest" in self.path else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Upgrade(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with BASE.open() as file:
            rows = csv.DictReader(file, delimiter=";")
            self.texts = ["{numero}{rep} {nom_voie} {code_postal} {nom_commune}".format_map(row) for row in rows]

    def call(self, binary, *arguments, status=0):
        done = subprocess.run([binary, *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def answers(self, binary, texts, *arguments, status=0):
        (self.folder / "in.txt").write_text("\n".join(texts) + "\n")
        self.call(binary, *arguments, "--input=in.txt", "--output=out.jsonl", status=status)
        rows = [json.loads(line) for line in (self.folder / "out.jsonl").read_text().splitlines()]
        self.assertEqual(len(rows), len(texts))
        return rows

    def test_a_model_directory_gives_the_same_fields(self):
        for name in ["small", "base"]:
            model = shutil.copytree(OLD_MODELS / name, self.folder / f"my-{name}")
            self.call(OLD, "calibrate", model, ROOT / "tests/fixtures/held_out.jsonl")
            old, new = (self.answers(binary, self.texts, "parse", "--model", model) for binary in (OLD, NEW))
            self.assertEqual([row["fields"] for row in new], [row["fields"] for row in old])

    def test_a_journal_gives_the_answers_that_the_service_no_longer_has(self):
        service = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Geocoder))
        Thread(target=service.serve_forever).start()
        self.addCleanup(service.shutdown)
        texts = ["1 rue de la Victoire 75009 Paris", "4 rue Haute 29200 Brest"]
        geocode = ["geocode", f"--geocoder=http://127.0.0.1:{service.server_port}/search", "--retries=0"]

        service.features = [HOUSE]
        self.answers(OLD, texts, *geocode, status=SOME_ROWS_FAILED)
        service.features = []
        paris, brest = (row["geocode"] for row in self.answers(NEW, texts, *geocode))
        self.assertEqual((paris["trusted"], paris["lat"], brest["trusted"]), (True, 48.87, False))

    def test_an_index_gives_the_same_places(self):
        if " 0.1." in self.call(OLD, "--version"):
            self.skipTest("release 0.1 had no index")
        self.call(OLD, "index", BASE, "--output=old.index")

        def places(binary):
            rows = self.answers(binary, self.texts, "geocode", "--geocoder=old.index")
            return [[row["geocode"][key] for key in ["id", "label", "lat", "lon", "trusted"]] for row in rows]

        self.assertEqual(places(NEW), places(OLD))


if __name__ == "__main__":
    OLD, OLD_MODELS, NEW = (Path(argument).resolve(strict=True) for argument in sys.argv[1:])
    unittest.main(argv=sys.argv[:1])
