"""libpostal's side of compare_libpostal.py. Needs pypostal. Prints its speed on a file of JSON Lines, once loaded."""

import json
import sys
import time
from pathlib import Path

from postal.parser import parse_address

if __name__ == "__main__":
    texts = [json.loads(line)["text"] for line in Path(sys.argv[1]).read_bytes().splitlines()]
    start = time.process_time()
    for text in texts:
        parse_address(text)
    print(len(texts) / (time.process_time() - start))
