"""libpostal's speed on the texts of JSON Lines files, as a peer for compare_cpu.py. Needs pypostal."""

import json
import statistics
import sys
import time
from pathlib import Path

from postal.parser import parse_address


def rate(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        parse_address(text)
    return len(texts) / (time.process_time() - start)


if __name__ == "__main__":
    texts = [json.loads(line)["text"] for name in sys.argv[1:] for line in Path(name).read_bytes().splitlines()]
    print(json.dumps({"addresses_per_cpu_second": statistics.median(rate(texts) for _ in range(5))}))
