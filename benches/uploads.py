"""Times `/search/csv` beside `facteur geocode`, on one file and with as many threads.

python benches/uploads.py target/release/facteur france.index addresses.csv
"""

import argparse
import os
import subprocess
import time
from pathlib import Path


def seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("facteur", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("file", type=Path, help="a CSV file with a header, and up to 200,000 rows of one line each")
    parser.add_argument("--threads", default=str(os.cpu_count()))
    parser.add_argument("--runs", type=int, default=3, help="the quickest counts")
    args = parser.parse_args()

    threads = ["--threads", args.threads]
    serve = [args.facteur, "serve", "--index", args.index, "--listen", "127.0.0.1:0", *threads]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            announcement = next(line for line in server.stderr or [] if "listening on " in line)
            url = f"http://{announcement.split('listening on ')[1].split()[0]}/search/csv"
            upload: list[str | Path] = ["curl", "--fail", "--noproxy", "*", "--form", f"data=@{args.file}", url]
            geocode = [args.facteur, "geocode", "--geocoder", args.index, "--input", args.file, *threads]
            runs = [(seconds(geocode), seconds(upload)) for _ in range(args.runs)]
        finally:
            server.kill()
    rows = args.file.read_bytes().count(b"\n") - 1
    command, route = (rows / min(times) for times in zip(*runs, strict=True))
    print(f"rows a second: geocode {command:,.0f}, /search/csv {route:,.0f} ({route / command:.0%})")


if __name__ == "__main__":
    main()
