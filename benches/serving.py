"""Loads real servers on loopback, and prints the figures of docs/operations.md.

python benches/serving.py directory.jsonl queries.jsonl typed.jsonl [--only interfaces]

Needs two cores, HAProxy and h2load.
"""

import argparse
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
from typing import Any

from harness import FACTEUR, ROOT, Server, bench, build, on_core, plot, read_texts, serve, write_texts

SERVER_CORE = 0
CLIENT_CORE = 1
BATCHING = {"batched": "", "batches of one": "--batch-tokens 1"}


def load(address: str, flags: str, texts: Path) -> dict[str, Any]:
    return bench(address, flags, texts, on_core(CLIENT_CORE))


def h2load(url: str, body: bytes, flags: list[str]) -> None:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(body)
        command = ["h2load", "--clients=64", "--duration=3", f"--data={file.name}", *flags, url]
        report = subprocess.check_output([*on_core(CLIENT_CORE), *command], text=True)
    assert re.search(r" 0 failed, 0 errored", report), report


def interfaces(texts: Path) -> None:
    print("\nEach interface, small: addresses a second, the server's CPU time for each, and its share under the lock")
    many = write_texts((read_texts([texts]) * 100)[:200_000], texts.with_name("many.jsonl"))
    text = b"mr toto 1 rue de la victoire bp 795 paris"
    message = bytes([0x0A, len(text)]) + text
    with serve("", SERVER_CORE) as server:

        def generate(flags: str) -> None:
            assert not load(server.address, f"{flags} --duration 3s", texts)["errors"]

        url = f"http://{server.address}/facteur.v1.AddressParser/Parse"
        grpc_body = len(message).to_bytes(5) + message
        json_body = json.dumps({"text": text.decode()}).encode()
        remote = [FACTEUR, "parse", f"--server={server.address}", "--threads=4", "--format=jsonl", f"--input={many}"]
        trials: dict[str, Callable[[], object]] = {
            "Parse, 64 connections": partial(generate, "--concurrency 64 --connections 64"),
            "ParseBatch of 100": partial(generate, "--rpc batch"),
            "ParseStream": partial(generate, "--rpc stream --concurrency 32"),
            "ParseStream, no tokens": partial(generate, "--rpc stream --concurrency 32 --omit-tokens"),
            "parse --server": partial(subprocess.check_call, [*on_core(CLIENT_CORE), *remote], stdout=subprocess.DEVNULL),
            "h2load, one text, gRPC": partial(h2load, url, grpc_body, ["--header=content-type: application/grpc"]),
            "h2load, one text, JSON": partial(h2load, url, json_body, ["--h1", "--header=content-type: application/json"]),
        }

        def totals() -> list[float]:
            counters = [server.metric(name) for name in ["batch_addresses_sum", "queue_lock_seconds_total"]]
            return [*counters, server.cpu_seconds(), time.monotonic()]

        for name, trial in trials.items():
            before = totals()
            trial()
            addresses, locked, cpu, seconds = (end - start for start, end in zip(before, totals(), strict=True))
            print(f"  {name:24}{addresses / seconds:9,.0f}/s{1e6 * cpu / addresses:7.1f} µs{locked / cpu:7.2%}")


def batching(texts: Path, plot_path: Path | None) -> None:
    print("\n64 clients making single calls, base")
    rates: dict[str, list[float]] = {name: [] for name in BATCHING}
    for _ in range(3):
        for name, flags in BATCHING.items():
            with serve(f"--model base {flags}", SERVER_CORE) as server:
                report = load(server.address, "--concurrency 64 --connections 64 --duration 2s", texts)
                rates[name].append(report["requests_per_second"])
                print(f"  {name}: {rates[name][-1]:,.0f}/s, {server.mean('batch_addresses'):.1f} in a batch")
    capacity = median(rates["batched"])
    print(f"  gain: {capacity / median(rates['batches of one']):.2f}")

    curves: dict[str, dict[float, float]] = {}
    for name, flags in BATCHING.items() if plot_path else []:
        with serve(f"--model base {flags}", SERVER_CORE) as server:
            for rate in (share * capacity for share in [0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]):
                latency = load(server.address, f"--rate {rate} --connections 64 --duration 2s", texts)["latency_ms"]
                for percentile in ["p50", "p99"]:
                    curves.setdefault(f"{name}, {percentile}", {})[rate] = latency[percentile]
    if plot_path:
        plot(plot_path, ("Single calls offered a second", "Latency, ms"), curves, log_x=False)


def overload(texts: Path) -> None:
    print("\nTen times capacity, base, batches of 100")
    with serve("--model base", SERVER_CORE) as server, ThreadPoolExecutor() as background:

        def batches(flags: str) -> dict[str, Any]:
            return load(server.address, f"--rpc batch {flags}", texts)

        def peak() -> float:
            return float(batches("--concurrency 4 --duration 5s")["requests_per_second"])

        calm = "--rate 20 --duration 2s"
        peaks = [peak()]
        before = batches(calm)["latency_ms"]
        flood = background.submit(batches, f"--rate {10 * peaks[0]} --duration 1m")
        memory = []
        for _ in range(6):
            time.sleep(9.9)
            memory.append(round(server.mebibytes()))
        flooded = flood.result()
        after = batches(calm)["latency_ms"]
        peaks.append(peak())
        hurried = batches(f"--rate {10 * peaks[0]} --duration 10s --timeout 200ms")
        print(f"  peak, before and after: {peaks[0]:.0f} and {peaks[1]:.0f} calls/s")
        for name, report in [("for a minute", flooded), ("with deadlines of 200 ms", hurried)]:
            share = 2 * report["requests_per_second"] / sum(peaks)
            print(f"  {name}: {share:.0%} of the peak, {report['latency_ms']}, {report['errors']}")
        print(f"  MiB every ten seconds: {memory}, and {server.mebibytes('VmHWM'):.0f} at the most")
        print(f"  at 20 calls/s: {before} before, {after} straight after")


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


def fairness(texts: Path) -> None:
    print("\n100 single calls a second beside a saturating stream")
    for model, is_proxied in [(model, is_proxied) for model in ["base", "small"] for is_proxied in [False, True]]:
        with (
            serve(f"--model {model}", SERVER_CORE) as server,
            haproxy(server) if is_proxied else nullcontext(server.address) as address,
            ThreadPoolExecutor() as background,
        ):
            # It shares a core with the generator that is timed, and must not hold that one up.
            idle_priority = ["chrt", "--idle", "0", *on_core(CLIENT_CORE)]
            bulk = background.submit(bench, address, "--rpc stream --concurrency 32 --duration 11s", texts, idle_priority)
            time.sleep(0.5)
            singles = load(address, "--rate 100 --duration 10s", texts)
            assert not singles["errors"] and not bulk.result()["errors"]
            p99 = singles["latency_ms"]["p99"]
            batch = 1000 * server.mean("batch_duration_seconds")
            way = "through HAProxy" if is_proxied else "directly"
            print(f"  {model}, {way}: p99 {p99:.1f} ms, {p99 / batch:.1f} batches of {batch:.1f} ms", end="")
            print(f"; the stream made {bulk.result()['addresses_per_second']:,.0f}/s")


def scale(texts: Path) -> None:
    print("\nA million addresses, small; each answer's id is checked")
    for connections in [1, 1000]:
        with serve("", SERVER_CORE) as server:
            flags = f"--rpc stream --connections {connections} --concurrency {max(connections, 16)} --requests 10000"
            report = load(server.address, f"{flags} --timeout 1m", texts)
            speed = report["addresses_per_second"]
            memory = server.mebibytes("VmHWM")
            print(
                f"  {connections} streams: {report['addresses']:,}, {speed:,.0f}/s, {memory:.0f} MiB {report['errors']}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines with a "text" key')
    parser.add_argument("--plot", type=Path, help="where to draw latency against offered load")
    parser.add_argument("--only", choices=["interfaces", "batching", "overload", "fairness", "scale"])
    args = parser.parse_args()
    build()
    rows = read_texts(args.files)
    random.Random(0).shuffle(rows)
    with tempfile.TemporaryDirectory() as folder:
        texts = write_texts(rows, Path(folder) / "texts.jsonl")
        trials: dict[str, Callable[[Path], None]] = {
            "interfaces": interfaces,
            "batching": partial(batching, plot_path=args.plot),
            "overload": overload,
            "fairness": fairness,
            "scale": scale,
        }
        for name, trial in trials.items():
            if args.only in (None, name):
                trial(texts)


if __name__ == "__main__":
    main()
