"""Streams real texts through one server while stalled clients load it, and prints the table of docs/operations.md.

python benches/bad_clients.py directory.jsonl queries.jsonl typed.jsonl wild.jsonl

Fails if a call fails, or an answer is not that of `facteur parse`. The server has one core, and the clients another.
"""

import os
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

import grpc
from google.protobuf.message import Message

from harness import (
    CLIENT_CORE,
    CORES,
    FACTEUR,
    ROOT,
    SERVER_CORE,
    Command,
    Json,
    Server,
    argument_parser,
    build,
    json_lines,
    load,
    measure,
    on_core,
    read_texts,
    repeated,
    serve,
    write_texts,
)
from stalled_clients import scenarios

messages, services = grpc.protos_and_services("facteur/v1/facteur.proto")

TIMED_ROWS = 250_000
IDLE_SECONDS = 5
SPAN_KEYS = ["label", "text", "start", "end", "byte_start", "byte_end"]


def parse_command(texts: Path) -> Command:
    flags = ["--device=cpu", "--threads=1", "--format=jsonl", f"--input={texts}"]
    return [*on_core(SERVER_CORE), FACTEUR, "parse", *flags]


def is_same(address: Message, row: Json) -> bool:
    spans = [[getattr(span, key) for key in SPAN_KEYS] for span in address.spans]
    return (
        spans == [[span[key] for key in SPAN_KEYS] for span in row["spans"]]
        and all(dict(getattr(address, key)) == row[key] for key in ["fields", "normalized"])
        and all(getattr(address, key) == row[key] for key in ["query", "citycode", "country"])
        and struct.pack("f", address.confidence) == struct.pack("f", row["confidence"])
    )


def wrong_or_missing(channel: grpc.Channel, rows: list[Json]) -> int:
    """Streams every text once."""
    requests = (messages.ParseStreamRequest(id=str(index), text=row["text"]) for index, row in enumerate(rows))
    answers = enumerate(services.AddressParserStub(channel).ParseStream(requests, timeout=60))
    return len(rows) - sum(
        answer.id == str(index) and is_same(answer.address, rows[index]) for index, answer in answers
    )


@contextmanager
def stalled(server: Server, scenario: str) -> Iterator[None]:
    command = [
        *on_core(CLIENT_CORE),
        sys.executable,
        str(ROOT / "benches/stalled_clients.py"),
        server.address,
        scenario,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as clients:
        try:
            assert clients.stdout and clients.stdout.readline()
            yield
            assert clients.poll() is None, "the stalled clients lost a connection"
        finally:
            clients.kill()


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--seconds", type=int, default=8, help="for each scenario")
    parser.add_argument("--only", nargs="+", choices=scenarios(), help="these scenarios alone")
    args = parser.parse_args()
    build()
    texts = read_texts(args.files)
    # The server's core is then free of this script's own calls.
    os.sched_setaffinity(0, [CORES[CLIENT_CORE]])
    failures = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        serve("", SERVER_CORE) as server,
        grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel,
        ThreadPoolExecutor() as background,
    ):
        once = write_texts(texts, Path(folder) / "once.jsonl")
        many = write_texts(repeated(texts, TIMED_ROWS), Path(folder) / "many.jsonl")
        rows = json_lines(parse_command(once))
        parse_rate = TIMED_ROWS / min(measure(parse_command(many)).cpu_seconds for _ in range(2))
        idle_mebibytes = server.mebibytes()

        print("| Stalled clients | Stream, against `parse` | Single calls, p99 | Wrong or missing | Peak memory |")
        print("| --- | --- | --- | --- | --- |")
        for scenario in [None, *(args.only or scenarios())]:
            server.reset_peak()
            with stalled(server, scenario) if scenario else nullcontext():
                duration = f"--duration {args.seconds}s --timeout 1m"
                stream = f"--rpc stream --omit-tokens --concurrency 32 {duration}"
                pending = [
                    background.submit(load, server.address, flags, once) for flags in [stream, f"--rate 20 {duration}"]
                ]
                time.sleep(args.seconds / 2)
                wrong = wrong_or_missing(channel, rows)
                streamed, singles = (report.result() for report in pending)
            wrong += sum(streamed["errors"].values()) + sum(singles["errors"].values())
            failures += wrong
            share = (streamed["addresses"] + len(rows)) / streamed["seconds"] / parse_rate
            p99 = singles["latency_ms"]["p99"]
            print(
                f"| {scenario or 'none'} | {share:.0%} | {p99:.0f} ms | {wrong} | {server.mebibytes('VmHWM'):.0f} MiB |"
            )

        time.sleep(IDLE_SECONDS)
        print(f"\n`parse` does {parse_rate:,.0f} addresses a second. Each row checks {len(rows):,} answers against it.")
        print(f"The server began with {idle_mebibytes:.0f} MiB.", end=" ")
        print(f"It had {server.mebibytes():.0f} MiB {IDLE_SECONDS} s after the last scenario.")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
