"""These tests run on the installed package, and hold it to the answers of its `facteur` command."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

TEXTS = [
    "mr toto 1 rue de la victoire bp 795 paris",
    "12B bd St-Michel, CS 70012, 75005 Paris Ve",
    "📮 7 a chemin de l'Étang Bleu\n07300 Tournon-sur-Rhône",
    "Bât. C, appt 12, 4 allée des Lilas, 29200 Brest",
    "Rue de Nimy 12, 7000 Mons",
    "",
    "x" * 1001,
    "Marseille 11e",
]


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def command():
    return shutil.which("facteur", path=sysconfig.get_path("scripts"))


@pytest.fixture(scope="session")
def answers(command, tmp_path_factory):
    """Runs the command on texts, and gives the JSON for each."""

    def run(texts, *arguments):
        file = tmp_path_factory.mktemp("input") / "texts.jsonl"
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        process = subprocess.run([command, *arguments, "--input", file, "--format", "jsonl"], capture_output=True)
        assert process.returncode in (0, 3), process.stderr
        return [json.loads(line) for line in process.stdout.splitlines()]

    return run


@pytest.fixture(scope="session")
def texts():
    return TEXTS


@pytest.fixture(scope="session")
def many_texts():
    """Enough for several chunks on each thread, and all different, so that a row out of place shows."""
    return [f"{number % 900 + 1} rue des Lilas, bp {number}, Brest" for number in range(6000)]


@pytest.fixture(scope="session")
def index(command, root, tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "france.index"
    subprocess.run([command, "index", root / "examples/data/adresses.csv", "--output", path], check=True)
    return path
