"""Writes the `communes.txt` of a model directory, from the official list of communes.

npm pack @etalab/decoupage-administratif && tar xf etalab-decoupage-administratif-*.tgz
python models/recipe/communes.py package/data/communes.json > models/small/communes.txt
"""

import json
import sys
from pathlib import Path

# People still write the communes that were merged into others, which the list keeps as delegated or associated.
KINDS = {"commune-actuelle", "commune-deleguee", "commune-associee"}

if __name__ == "__main__":
    communes = json.loads(Path(sys.argv[1]).read_bytes())
    names = {commune["nom"] for commune in communes if commune["type"] in KINDS}
    sys.stdout.buffer.writelines(f"{name}\n".encode() for name in sorted(names))
