"""Runs the examples of the README and the docs, and checks their output and their links.

    python tests/test_docs.py                    # with the binary that `cargo test` built
    python tests/test_docs.py --facteur BINARY
    python tests/test_docs.py --rewrite          # puts the real output in each page that differs

An example is a command in a `console` block, or a table under `<!-- rows of FILE -->`. Its output must be exactly what
is shown, but for spacing. Only three things may vary: `…` stands for any text, a time may be any time, and a confidence
may be a little off.

Each page runs in its own copy of examples/data. The README's server and a mock of the download site run on loopback.
"""

import argparse
import csv
import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from pathlib import Path
from threading import Thread

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "examples/data"
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
DEFAULT_ADDRESS = "127.0.0.1:50051"

BLOCK = re.compile(r"^```console\n(.*?)^```", re.M | re.S)
# A command goes on after a backslash. Its output runs up to the next command.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
TABLE = re.compile(r"^<!-- rows of (\S+) -->\n((?:\|.*\n)+)", re.M)

NUMBER = r"\d+(?:\.\d+)?"
VARYING = re.compile(
    rf"""(?P<anything>\s*…\s*)
    | (?P<name>confidence"?[:=]\s*) (?P<confidence>{NUMBER})
    | (?<=\ \ ) (?P<last_column>[01]\.\d\d) $
    | (?P<time>\b{NUMBER}\ (?:µs|ms|s)\b)""",
    re.M | re.X,
)
CONFIDENCE_TOLERANCE = 0.02

options = argparse.Namespace(facteur=ROOT / "target/debug/facteur", rewrite=False)


def literal(text):
    return r"\s+".join(map(re.escape, re.split(r"\s+", text)))


def matches(shown, output):
    shown = shown.strip()
    pattern, confidences, end = "", [], 0
    for part in VARYING.finditer(shown):
        pattern += literal(shown[end : part.start()])
        end = part.end()
        if part["anything"]:
            pattern += ".*?"
        elif part["time"]:
            pattern += rf"{NUMBER}\s(?:µs|ms|s)"
        else:
            pattern += literal(part["name"] or "") + f"({NUMBER})"
            confidences.append(float(part["confidence"] or part["last_column"]))
    found = re.fullmatch(pattern + literal(shown[end:]), output.strip(), re.S)
    if not found:
        return False
    errors = (abs(float(real) - wanted) for real, wanted in zip(found.groups(), confidences, strict=True))
    return all(round(error, 6) <= CONFIDENCE_TOLERANCE for error in errors)


def rewritten(shown, output):
    """What the page should show. Where it leaves text out, only its numbers can be corrected: else this gives None."""
    if "…" not in shown:
        return output.rstrip() + "\n" if output.strip() else ""
    between_numbers = re.split(NUMBER, shown.rstrip())
    patterns = (".*?".join(literal(part) for part in re.split(r"\s*…\s*", text)) for text in between_numbers)
    found = re.fullmatch(f"({NUMBER})".join(patterns), output.rstrip(), re.S)
    return found and "".join(chain(*zip(between_numbers, [*found.groups(), "\n"], strict=True)))


@dataclass
class Example:
    """A command, or the name of the file that a table shows."""

    source: str
    is_table: bool
    shown: str
    # Where `shown` is in the page.
    start: int


def examples(text):
    found = [Example(table[1], True, table[2], table.start(2)) for table in TABLE.finditer(text)]
    for block in BLOCK.finditer(text):
        commands = COMMAND.finditer(text, *block.span(1))
        found += [Example(command[1], False, command[2], command.start(2)) for command in commands]
    return sorted(found, key=lambda example: example.start)


def real_table(file, shown):
    """Every row of a CSV file, in Markdown, with the columns that `shown` has."""
    names = shown.splitlines()[0].replace("|", " ").split()
    with file.open(encoding="utf-8-sig", newline="") as lines:
        rows = [[row[name] for name in names] for row in csv.DictReader(lines, delimiter=";")]
    lines = ("| " + " | ".join(cells) + " |\n" for cells in [names, ["---"] * len(names), *rows])
    return re.sub(" +", " ", "".join(lines))


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Examples(unittest.TestCase):
    def setUp(self):
        programs = self.new_folder()
        (programs / "facteur").symlink_to(options.facteur.resolve(strict=True))
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("FACTEUR_")}
        self.environment |= {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "FACTEUR_DOWNLOAD_FROM": self.start_download_site(),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        self.address = self.start_server()

    def new_folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start_download_site(self):
        """Its addresses of France are the sample's."""
        folder = self.new_folder()
        (folder / "adresses-france.csv.gz").write_bytes(gzip.compress((SAMPLES / "adresses.csv").read_bytes()))
        (folder / "lieux-dits-beta-france.csv.gz").write_bytes(gzip.compress(b""))
        site = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=folder)))
        Thread(target=site.serve_forever).start()
        self.addCleanup(site.shutdown)
        return f"http://127.0.0.1:{site.server_port}/"

    def start_server(self):
        """As the README does, but on a free port."""
        environment = self.environment | {"XDG_DATA_HOME": str(self.new_folder()), "FACTEUR_LISTEN": "127.0.0.1:0"}
        subprocess.run(["facteur", "index", SAMPLES / "adresses.csv"], env=environment, check=True)
        command = shlex.split(re.search(r"^facteur serve.*", README.read_text(), re.M)[0], comments=True)
        server = self.enterContext(subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        for line in server.stderr:
            if listening := re.search(r"listening on (\S+)", line):
                return listening[1]
        self.fail("the server did not start")

    def output_of(self, example, folder):
        if example.is_table:
            return real_table(folder / example.source, example.shown)
        done = subprocess.run(
            ["bash", "-c", example.source.replace(DEFAULT_ADDRESS, self.address)],
            cwd=folder,
            env=self.environment | {"XDG_DATA_HOME": str(folder / "home")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        output = done.stdout.replace(self.address, DEFAULT_ADDRESS)
        # A command may fail only where the page shows an error.
        if "error" not in example.shown.lower():
            self.assertEqual(done.returncode, 0, output)
        return output

    def check(self, page):
        folder = self.new_folder()
        for place in (folder, folder / "examples/data"):
            shutil.copytree(SAMPLES, place, dirs_exist_ok=True)
        text = page.read_text()
        outdated = []
        for example in examples(text):
            with self.subTest(page=page.name, example=example.source):
                output = self.output_of(example, folder)
                if not matches(example.shown, output):
                    correction = rewritten(example.shown, output) if options.rewrite else None
                    if correction is None:
                        self.fail(f"the page shows:\n{example.shown}\nbut it gives:\n{output}")
                    outdated.append((example, correction))
        if outdated:
            for example, correction in reversed(outdated):
                text = text[: example.start] + correction + text[example.start + len(example.shown) :]
            page.write_text(text)
            print(f"rewrote examples in {page.relative_to(ROOT)}: {len(outdated)}")

    def test_each_gives_what_its_page_shows(self):
        self.assertTrue(any(example.is_table for example in examples(README.read_text())))
        for page in PAGES:
            self.check(page)


class Comparison(unittest.TestCase):
    def test_a_position_or_a_score_must_be_exact(self):
        shown = "  street  0.85  at 49.17732, -0.34952\n"
        self.assertTrue(matches(shown, "street 0.85 at 49.17732, -0.34952"))
        for right, wrong in [("49.17732", "49.17733"), ("0.34952", "0.34953"), ("0.85", "0.86")]:
            self.assertFalse(matches(shown, shown.replace(right, wrong)))

    def test_a_confidence_may_be_a_little_off(self):
        for form in ["  numero  4  {}\n", '…"confidence": {},']:
            self.assertTrue(matches(form.format("1.00"), form.format("0.98")))
            self.assertFalse(matches(form.format("1.00"), form.format("0.97")))

    def test_a_time_may_be_any_time(self):
        self.assertTrue(matches("rows: 6, in 1.5 s", "rows: 6, in 80 ms"))
        self.assertFalse(matches("rows: 6, in 1.5 s", "rows: 7, in 1.5 s"))

    def test_rewriting_leaves_out_what_was_left_out(self):
        shown, output = '…\n{"lat":45.1,…"far":3}\n', 'reading\n{"lat":45.2,"id":"a","far":4}\n'
        self.assertEqual(rewritten(shown, output), '…\n{"lat":45.2,…"far":4}\n')
        self.assertIsNone(rewritten(shown, "error: no index\n"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


class References(unittest.TestCase):
    def test_each_link_leads_to_a_file_and_a_heading(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("models/*/README.md")]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", prose(target), re.M)
                        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                        self.assertIn(anchor, slugs)

    def test_the_architecture_names_files_that_exist(self):
        paths = re.findall(r"`([\w.]+/[\w./-]*)`", prose(ROOT / "docs/architecture.md"))
        self.assertTrue(paths)
        self.assertEqual([path for path in paths if not (ROOT / path).exists()], [])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--facteur", type=Path, help="the binary to run")
    parser.add_argument("--rewrite", action="store_true", help="correct the pages, in place of failing")
    _, for_unittest = parser.parse_known_args(namespace=options)
    unittest.main(argv=[sys.argv[0], *for_unittest])
