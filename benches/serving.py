"""Loads real servers on loopback, and prints the tables of docs/operations.md.

python benches/serving.py directory.jsonl queries.jsonl typed.jsonl [--only interfaces]

Needs two cores, HAProxy and h2load. The server has one core, and its clients the other.
"""

import json
import os
import random
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import median

from harness import (
    CLIENT_CORE,
    FACTEUR,
    ROOT,
    SERVER_CORE,
    Json,
    Server,
    argument_parser,
    bench,
    build,
    load,
    measure,
    on_core,
    plot,
    read_texts,
    repeated,
    serve,
    write_texts,
)

BATCHING = {"batched": "", "batches of one": "--batch-tokens 1"}
ONE_TEXT = "mr toto 1 rue de la victoire bp 795 paris"
SECONDS_PER_INTERFACE = 2
REMOTE_ROWS = 150_000
FLOOD_SECONDS = 15


def h2load(url: str, body: bytes, flags: list[str]) -> None:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(body)
        command = ["h2load", "--clients=64", f"--duration={SECONDS_PER_INTERFACE}", f"--data={file.name}", *flags, url]
        report = subprocess.check_output([*on_core(CLIENT_CORE), *command], text=True)
    assert re.search(r" 0 failed, 0 errored", report), report


def interface_trials(server: Server, texts: Path) -> dict[str, Callable[[], object]]:
    rows = read_texts([texts])
    many = write_texts(repeated(rows, REMOTE_ROWS), texts.with_name("many.jsonl"))
    remote = [str(FACTEUR), "parse", f"--server={server.address}", "--format=jsonl", f"--input={many}", "--threads=2"]
    url = f"http://{server.address}/facteur.v1.AddressParser/Parse"
    # A `ParseRequest` in protobuf: the tag of field 1, its length, and the text.
    message = bytes([0x0A, len(ONE_TEXT)]) + ONE_TEXT.encode()

    def generate(flags: str) -> None:
        assert not load(server.address, f"{flags} --duration {SECONDS_PER_INTERFACE}s", texts)["errors"]

    def post(url: str, request: Json) -> None:
        h2load(url, json.dumps(request).encode(), ["--h1", "--header=content-type: application/json"])

    return {
        "`Parse`, 64 connections": partial(generate, "--concurrency 64 --connections 64"),
        "`ParseBatch` of 100": partial(generate, "--rpc batch"),
        "`ParseStream`": partial(generate, "--rpc stream --concurrency 32"),
        "`ParseStream`, no tokens": partial(generate, "--rpc stream --concurrency 32 --omit-tokens"),
        "`parse --server`": partial(measure, [*on_core(CLIENT_CORE), *remote]),
        "`Parse` from h2load, gRPC": partial(
            h2load, url, len(message).to_bytes(5) + message, ["--header=content-type: application/grpc"]
        ),
        "`Parse` from h2load, JSON": partial(post, url, {"text": ONE_TEXT}),
        "`/parser` from h2load": partial(post, f"http://{server.address}/parser", {"query": ONE_TEXT}),
        "`ParseBatch` of 50 from h2load, JSON": partial(post, f"{url}Batch", {"texts": rows[:50]}),
    }


def interfaces(texts: Path) -> None:
    print("| Interface | Addresses a second | Server's CPU for each | On network threads | Under the lock |")
    print("| --- | --- | --- | --- | --- |")
    with serve("", SERVER_CORE) as server:

        def totals() -> list[float]:
            counters = [server.metric(name) for name in ["batch_addresses_sum", "queue_lock_seconds_total"]]
            return [*counters, server.cpu_seconds(), server.cpu_seconds("tokio"), time.monotonic()]

        for name, trial in interface_trials(server, texts).items():
            before = totals()
            trial()
            addresses, locked, cpu, network, seconds = (
                end - start for start, end in zip(before, totals(), strict=True)
            )
            shares = f"{network / cpu:.0%} | {locked / cpu:.1%}"
            print(f"| {name} | {addresses / seconds:,.0f} | {1e6 * cpu / addresses:.1f} µs | {shares} |")


def batching(texts: Path) -> None:
    rates: dict[str, list[float]] = {name: [] for name in BATCHING}
    for _ in range(3):
        for name, flags in BATCHING.items():
            with serve(f"--model base {flags}", SERVER_CORE) as server:
                report = load(server.address, "--concurrency 64 --connections 64 --duration 1500ms", texts)
                rates[name].append(report["requests_per_second"])
    batched, alone = map(median, rates.values())
    print(f"| 64 clients making single calls, `base` | {batched:,.0f} calls a second,", end=" ")
    print(f"{batched / alone:.1f} times as many as with batching off |")


def plot_latency(texts: Path, path: Path) -> None:
    with serve("--model base", SERVER_CORE) as server:
        capacity = load(server.address, "--concurrency 64 --connections 64 --duration 2s", texts)["requests_per_second"]
    curves: dict[str, dict[float, float]] = {}
    for name, flags in BATCHING.items():
        with serve(f"--model base {flags}", SERVER_CORE) as server:
            for rate in (share * capacity for share in [0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]):
                latency = load(server.address, f"--rate {rate} --connections 64 --duration 2s", texts)["latency_ms"]
                for percentile in ["p50", "p99"]:
                    curves.setdefault(f"{name}, {percentile}", {})[rate] = latency[percentile]
    plot(path, ("Single calls offered a second", "Latency, ms"), curves, log_x=False)


def overload(texts: Path) -> None:
    with serve("--model base", SERVER_CORE) as server:

        def batches(flags: str) -> Json:
            return load(server.address, f"--rpc batch {flags}", texts)

        def calm_median() -> float:
            return float(batches("--rate 20 --duration 1s")["latency_ms"]["p50"])

        peak = batches("--concurrency 4 --duration 3s")["requests_per_second"]
        before = calm_median()
        flooded = batches(f"--rate {10 * peak} --duration {FLOOD_SECONDS}s")["requests_per_second"]
        after = calm_median()
        hurried = batches(f"--rate {10 * peak} --duration 5s --timeout 200ms")["requests_per_second"]
        print(f"| Ten times capacity for {FLOOD_SECONDS} s, `base`, batches of 100 |", end=" ")
        print(f"{flooded / peak:.0%} of the peak throughput, in {server.mebibytes('VmHWM'):.0f} MiB.", end=" ")
        print(f"The median call takes {before:.1f} ms before, and {after:.1f} ms straight after |")
        print(f"| The same, with deadlines of 200 ms | {hurried / peak:.0%} of the peak |")


@contextmanager
def haproxy(server: Server) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        front = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"FRONT": front, "PATH": os.environ["PATH"]}
    for name in "AB":
        settings |= {f"REPLICA_{name}": server.address, f"METRICS_PORT_{name}": server.monitoring.split(":")[1]}
    with subprocess.Popen([*on_core(CLIENT_CORE), "haproxy", "-f", ROOT / "deploy/haproxy.cfg"], env=settings) as proxy:
        try:
            time.sleep(0.5)
            yield front
        finally:
            proxy.kill()


def single_call_p99(texts: Path, model: str, is_proxied: bool) -> float:
    """The 99th percentile of single calls, in ms, while a stream keeps the server busy."""
    with (
        serve(f"--model {model}", SERVER_CORE) as server,
        haproxy(server) if is_proxied else nullcontext(server.address) as address,
        ThreadPoolExecutor() as background,
    ):
        # It shares a core with the generator that is timed, and must not hold that one up.
        idle_priority = ["chrt", "--idle", "0", *on_core(CLIENT_CORE)]
        bulk = background.submit(bench, address, "--rpc stream --concurrency 32 --duration 5s", texts, idle_priority)
        time.sleep(0.5)
        singles = load(address, "--rate 200 --duration 4s", texts)
        assert not singles["errors"] and not bulk.result()["errors"]
        return float(singles["latency_ms"]["p99"])


def fairness(texts: Path) -> None:
    for model in ["small", "base"]:
        direct = single_call_p99(texts, model, is_proxied=False)
        proxied = single_call_p99(texts, model, is_proxied=True)
        print(f"| Single calls beside a saturating stream, `{model}` |", end=" ")
        print(f"p99 of {direct:.1f} ms, and {proxied:.1f} ms through HAProxy |")


def many_streams(texts: Path) -> None:
    with serve("", SERVER_CORE) as server:
        flags = "--rpc stream --connections 1000 --concurrency 1000 --requests 10000 --timeout 1m"
        report = load(server.address, flags, texts)
        assert not report["errors"], report
        print(f"| {report['addresses']:,} addresses through 1,000 streams at once, `small` |", end=" ")
        print(f"None lost, repeated or out of order, in {server.mebibytes('VmHWM'):.0f} MiB |")


def under_load(texts: Path) -> None:
    print("| Trial | Result |\n| --- | --- |")
    for trial in [batching, overload, fairness, many_streams]:
        trial(texts)


def main() -> None:
    tables = {"interfaces": interfaces, "load": under_load}
    parser = argument_parser(__doc__)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--only", choices=tables, help="print this table alone")
    parser.add_argument("--plot", type=Path, help="print no table, and draw latency against offered load here")
    args = parser.parse_args()
    build()
    rows = read_texts(args.files)
    random.Random(0).shuffle(rows)
    with tempfile.TemporaryDirectory() as folder:
        texts = write_texts(rows, Path(folder) / "texts.jsonl")
        if args.plot:
            return plot_latency(texts, args.plot)
        for name in [args.only] if args.only else tables:
            tables[name](texts)
            print()


if __name__ == "__main__":
    main()
