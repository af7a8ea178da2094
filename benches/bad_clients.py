"""Streams real texts through one server while clients that never read load it, one scenario after another.

python benches/bad_clients.py --scenarios path/to/rude-clients directory.jsonl queries.jsonl typed.jsonl

Every answer must be the same as that of `facteur parse`. The server has one core and the clients share another.
"""

import argparse
import json
import os
import runpy
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc

from harness import FACTEUR, ROOT, Server, bench, build, on_core, read_texts, serve, write_texts

sys.path.append(str(ROOT / "proto"))
messages, services = grpc.protos_and_services("facteur/v1/facteur.proto")

SERVER_CORE = 0
CLIENT_CORE = 1
SECONDS = 8
TIMED_ROWS = 200_000
STREAM = "--rpc stream --omit-tokens --concurrency 32 --timeout 1m"
SPAN_KEYS = ["label", "text", "start", "end", "byte_start", "byte_end"]


def parse(texts: Path, output: int) -> subprocess.CompletedProcess[bytes]:
    flags = ["--device=cpu", "--threads=1", "--format=jsonl", f"--input={texts}"]
    return subprocess.run([*on_core(SERVER_CORE), FACTEUR, "parse", *flags], stdout=output, check=True)


def is_same(address: Any, row: dict[str, Any]) -> bool:
    spans = [[getattr(span, key) for key in SPAN_KEYS] for span in address.spans]
    return (
        spans == [[span[key] for key in SPAN_KEYS] for span in row["spans"]]
        and all(dict(getattr(address, key)) == row[key] for key in ["fields", "normalized"])
        and all(getattr(address, key) == row[key] for key in ["query", "citycode", "country"])
        and struct.pack("f", address.confidence) == struct.pack("f", row["confidence"])
    )


def wrong_or_missing(server: Server, texts: list[str], expected: list[dict[str, Any]]) -> int:
    """Streams every text once, with grpcio."""
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        requests = (messages.ParseStreamRequest(id=str(index), text=text) for index, text in enumerate(texts))
        answers = services.AddressParserStub(channel).ParseStream(requests)
        right = sum(
            answer.id == str(index) and is_same(answer.address, expected[index]) for index, answer in enumerate(answers)
        )
    return len(texts) - right


def misbehave(server: Server, script: dict[str, Any], scenario: str) -> None:
    method, request, ends, connection_count, calls = script["SCENARIOS"][scenario]
    port = int(server.address.split(":")[1])
    connections = [script["Connection"](port, method, request, ends, calls) for _ in range(connection_count)]
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        for connection in connections:
            connection.pump()
        # The other clients share this core.
        time.sleep(0.05)
    for connection in connections:
        connection.socket.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--scenarios", required=True, help="a script that defines SCENARIOS and Connection")
    args = parser.parse_args()
    build()
    script = runpy.run_path(args.scenarios)
    texts = read_texts(args.files)
    failures = 0
    with tempfile.TemporaryDirectory() as folder, serve("", SERVER_CORE) as server, ThreadPoolExecutor() as pool:
        once = write_texts(texts, Path(folder) / "once.jsonl")
        expected = [json.loads(line) for line in parse(once, subprocess.PIPE).stdout.splitlines()]
        many = write_texts([texts[index % len(texts)] for index in range(TIMED_ROWS)], Path(folder) / "many.jsonl")
        start = time.monotonic()
        parse(many, subprocess.DEVNULL)
        parse_rate = TIMED_ROWS / (time.monotonic() - start)
        print(f"{len(texts):,} texts; parse does {parse_rate:,.0f}/s; the idle server has {server.mebibytes():.0f} MiB")

        client_core = on_core(CLIENT_CORE)
        for scenario in [None, *script["SCENARIOS"]]:
            timed = pool.submit(bench, server.address, f"{STREAM} --duration {SECONDS}s", once, client_core)
            checked = pool.submit(pinned, client_core, wrong_or_missing, server, texts, expected)
            if scenario:
                pool.submit(pinned, client_core, misbehave, server, script, scenario).result()
            report = timed.result()
            failures += checked.result() + sum(report["errors"].values())
            print(
                f"{scenario or 'no bad client':26} stream at {report['addresses_per_second'] / parse_rate:4.0%} of parse,"
                f" {checked.result()} wrong or missing, errors {report['errors']},"
                f" peak so far {server.mebibytes('VmHWM'):.0f} MiB",
                flush=True,
            )
        time.sleep(5)
        print(f"five seconds later: {server.mebibytes():.0f} MiB")
    sys.exit(failures > 0)


def pinned(core: list[str], function: Any, *arguments: Any) -> Any:
    """Runs `function` with this thread on the core that `on_core` named."""
    os.sched_setaffinity(0, [int(core[-1])])
    return function(*arguments)


if __name__ == "__main__":
    main()
