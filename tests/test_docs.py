"""Runs the `console` examples of the README and the docs with the `facteur` on the PATH, and compares their output.

Each page runs in its own copy of examples/data, beside a server on the default port. Decimal numbers may differ,
and `…` stands for any text.
"""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.M | re.S)
# A command goes on after a backslash. Its output runs up to the next command.
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


def examples(page):
    return [example for block in BLOCK.findall(page.read_text()) for example in EXAMPLE.findall(block)]


def comparable(text):
    return " ".join(re.sub(r"\d+\.\d+(e-?\d+)?", "0.0", text).split())


def matches(shown, output):
    pattern = ".*".join(re.escape(part.strip()) for part in comparable(shown).split("…"))
    return re.fullmatch(pattern, comparable(output))


class Docs(unittest.TestCase):
    def start_server(self):
        index = Path(self.enterContext(tempfile.TemporaryDirectory())) / "sample.index"
        subprocess.run(["facteur", "index", ROOT / "examples/data/adresses.csv", "--output", index], check=True)
        command = ["facteur", "serve", "--index", index]
        server = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        self.assertTrue(any("listening on" in line for line in server.stderr), "the server did not start")

    def test_each_example_prints_what_its_page_shows(self):
        self.start_server()
        self.assertTrue(examples(PAGES[0]))
        for page in PAGES:
            folder = self.enterContext(tempfile.TemporaryDirectory())
            shutil.copytree(ROOT / "examples/data", folder, dirs_exist_ok=True)
            for command, shown in examples(page):
                with self.subTest(page=page.name, command=command):
                    done = subprocess.run(
                        ["bash", "-c", command],
                        cwd=folder,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                        text=True,
                        timeout=60,
                    )
                    self.assertTrue(matches(shown, done.stdout), f"it printed:\n{done.stdout}")
                    self.assertTrue(shown or done.returncode == 0, f"it ended with status {done.returncode}")

    def test_each_link_leads_to_a_file_and_a_heading(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("models/*/README.md")]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                        self.assertIn(anchor, slugs)


if __name__ == "__main__":
    unittest.main()
