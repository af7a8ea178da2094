"""Builds facteur, runs servers and loads them, and draws plots. Linux only."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.request import ProxyHandler, build_opener

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

ROOT = Path(__file__).resolve().parents[1]
FACTEUR = ROOT / "target/release/facteur"
CORES = sorted(os.sched_getaffinity(0))
# Places in `CORES`.
SERVER_CORE = 0
CLIENT_CORE = -1


def build(*targets: str) -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--bin=facteur", *targets], cwd=ROOT, check=True)


def read_texts(files: list[Path]) -> list[str]:
    return [json.loads(line)["text"] for file in files for line in file.read_bytes().splitlines()]


def write_texts(texts: list[str], path: Path) -> Path:
    path.write_text("".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts))
    return path


def json_lines(command: list[str]) -> list[dict[str, Any]]:
    return [json.loads(line) for line in subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines()]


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
        page = build_opener(ProxyHandler({})).open(f"http://{self.monitoring}/metrics").read().decode()
        return float(page.split(f"\nfacteur_{series} ")[1].split()[0])

    def mean(self, histogram: str) -> float:
        return self.metric(f"{histogram}_sum") / self.metric(f"{histogram}_count")


@contextmanager
def serve(flags: str, core: int | None = None) -> Iterator[Server]:
    """On the CPU, with one compute thread."""
    fixed = "serve --device cpu --threads 1 --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0"
    command = [*on_core(core), str(FACTEUR), *fixed.split(), *flags.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={"PATH": os.environ["PATH"]}) as process:
        assert process.stderr
        monitoring, address = re.findall(r"127\.0\.0\.1:\d+", process.stderr.readline() + process.stderr.readline())
        # A full pipe would stop the server.
        Thread(target=process.stderr.read, daemon=True).start()
        try:
            yield Server(process.pid, address, monitoring)
        finally:
            process.kill()


def bench(address: str, flags: str, texts: Path, prefix: Sequence[str] = ()) -> dict[str, Any]:
    command = [*prefix, str(FACTEUR), "bench", "--format=json", f"--server={address}", f"--input={texts}"]
    report: dict[str, Any] = json.loads(subprocess.run([*command, *flags.split()], stdout=subprocess.PIPE).stdout)
    return report


def load(address: str, flags: str, texts: Path) -> dict[str, Any]:
    return bench(address, flags, texts, on_core(CLIENT_CORE))


def plot(path: Path, labels: tuple[str, str], curves: dict[str, dict[float, float]], log_x: bool) -> None:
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
    save_plot(figure, path)


def save_plot(figure: Figure, path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "facteur"})
    figure.savefig(path, metadata={"Date": None, "Creator": None})
