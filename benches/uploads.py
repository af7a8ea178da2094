"""Times `/search/csv` beside `facteur geocode`, on one file and with as many threads.

python benches/uploads.py target/release/facteur france.index addresses.csv
"""

import os
import shlex
from pathlib import Path

from harness import argument_parser, measure, serve


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("facteur", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("file", type=Path, help="a CSV file with a header, and up to 200,000 rows of one line each")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3, help="the quickest counts")
    args = parser.parse_args()

    geocode = [args.facteur, "geocode", "--geocoder", args.index, "--input", args.file, f"--threads={args.threads}"]
    with serve(shlex.quote(f"--index={args.index}"), threads=args.threads, binary=args.facteur) as server:
        url = f"http://{server.address}/search/csv"
        upload = ["curl", "--fail", "--noproxy", "*", "--form", f"data=@{args.file}", url]
        runs = [(measure(geocode).seconds, measure(upload).seconds) for _ in range(args.runs)]
    rows = args.file.read_bytes().count(b"\n") - 1
    command, route = (rows / min(times) for times in zip(*runs, strict=True))
    print(f"rows a second: geocode {command:,.0f}, /search/csv {route:,.0f} ({route / command:.0%})")


if __name__ == "__main__":
    main()
