"""What the benchmarks share: building facteur, timing a command, running a server, and plots.

Linux only, with GNU time.
"""

import argparse
import csv
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
FACTEUR = ROOT / "target/release/facteur"
CORES = sorted(os.sched_getaffinity(0))
# Places in `CORES`.
SERVER_CORE = 0
CLIENT_CORE = -1
# facteur's exit status when it did the job, but some rows carry an error.
SOME_ROWS_FAILED = 3
# What is measured is on this machine, so no proxy is used.
open_url = build_opener(ProxyHandler({})).open

Command = Sequence[str | Path]
Json = dict[str, Any]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def build(*targets: str) -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--bin=facteur", *targets], cwd=ROOT, check=True)


def read_rows(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_rows(rows: Iterable[Json], path: Path) -> Path:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    return path


def read_texts(files: list[Path]) -> list[str]:
    return [row["text"] for file in files for row in read_rows(file)]


def write_texts(texts: list[str], path: Path) -> Path:
    return write_rows(({"text": text} for text in texts), path)


def write_table(texts: list[str], path: Path) -> Path:
    with path.open("w") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([text] for text in ["adresse", *texts])
    return path


def repeated(texts: list[str], count: int) -> list[str]:
    return list(islice(cycle(texts), count))


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float
    stdout: str
    stderr: str


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command, keep_stdout: bool = False, stdin: str = "") -> Run:
    """Runs a command to its end, and stops the benchmark if it fails. No other child may end meanwhile."""
    # Linux starts a child's peak memory at its parent's, so the command is the child of a small program.
    wrapped = ["time", "--quiet", "--format=\\n%M", *command]
    stdout = subprocess.PIPE if keep_stdout else subprocess.DEVNULL
    start, cpu_start = time.perf_counter(), children_cpu_seconds()
    done = subprocess.run(wrapped, input=stdin, stdout=stdout, stderr=subprocess.PIPE, text=True)
    seconds, cpu_seconds = time.perf_counter() - start, children_cpu_seconds() - cpu_start
    stderr, _, kibibytes = done.stderr.rstrip().rpartition("\n")
    if done.returncode not in (0, SOME_ROWS_FAILED):
        sys.exit(f"{' '.join(map(str, command))} ended with status {done.returncode}:\n{stderr}")
    return Run(seconds, cpu_seconds, int(kibibytes) / 1024, done.stdout or "", stderr)


def json_lines(command: Command, stdin: str = "") -> list[Json]:
    # `splitlines` would also cut at U+2028, which JSON allows in a string.
    return [json.loads(line) for line in measure(command, keep_stdout=True, stdin=stdin).stdout.split("\n") if line]


def on_core(core: int | None) -> list[str]:
    return [] if core is None else ["taskset", "--cpu-list", str(CORES[core])]


@dataclass
class Server:
    pid: int
    address: str
    monitoring: str

    def cpu_seconds(self, thread_prefix: str = "") -> float:
        threads = Path(f"/proc/{self.pid}/task").iterdir()
        chosen = (thread for thread in threads if (thread / "comm").read_text().startswith(thread_prefix))
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in chosen) / 1e9

    def reset_peak(self) -> None:
        """Makes `VmHWM` start again from the present size."""
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")

    def mebibytes(self, kind: str = "VmRSS") -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split(f"{kind}:")[1].split()[0]) / 1024

    def metric(self, series: str) -> float:
        page = open_url(f"http://{self.monitoring}/metrics").read().decode()
        return float(page.split(f"\nfacteur_{series} ")[1].split()[0])

    def mean(self, histogram: str) -> float:
        return self.metric(f"{histogram}_sum") / self.metric(f"{histogram}_count")


@contextmanager
def serve(flags: str, core: int | None = None, threads: int = 1, binary: Path = FACTEUR) -> Iterator[Server]:
    """Runs a server on the CPU, on free ports."""
    fixed = f"serve --device cpu --threads {threads} --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0"
    command = [*on_core(core), str(binary), *fixed.split(), *shlex.split(flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={"PATH": os.environ["PATH"]}) as process:
        assert process.stderr
        monitoring, address = re.findall(r"127\.0\.0\.1:\d+", process.stderr.readline() + process.stderr.readline())
        # A full pipe would stop the server.
        Thread(target=process.stderr.read, daemon=True).start()
        try:
            yield Server(process.pid, address, monitoring)
        finally:
            process.kill()


def bench(address: str, flags: str, texts: Path, prefix: Sequence[str] = ()) -> Json:
    """The report of `facteur bench`. `prefix` is a command that runs it."""
    command = [*prefix, str(FACTEUR), "bench", "--format=json", f"--server={address}", f"--input={texts}"]
    report: Json = json.loads(subprocess.run([*command, *flags.split()], stdout=subprocess.PIPE).stdout)
    return report


def load(address: str, flags: str, texts: Path) -> Json:
    """The same, from the clients' core."""
    return bench(address, flags, texts, on_core(CLIENT_CORE))


def plot(path: Path, labels: tuple[str, str], curves: dict[str, dict[float, float]], log_x: bool) -> None:
    # Imported here, so that the benchmarks which draw nothing run without it.
    import matplotlib.pyplot as plt
    from matplotlib.ticker import NullFormatter, StrMethodFormatter

    figure, axes = plt.subplots(figsize=(8, 4), layout="constrained")
    for name, points in curves.items():
        axes.plot(list(points), list(points.values()), marker="o", markersize=4, label=name)
    axes.set(xlabel=labels[0], ylabel=labels[1], yscale="log")
    if log_x:
        axes.set_xscale("log", base=4)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.3, which="both")
    figure.legend(frameon=False, loc="outside right center")
    # The same figures then give the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "facteur"})
    figure.savefig(path, metadata={"Date": None, "Creator": None})
