"""Threads, `fork`, signals and the command."""

import importlib.metadata
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import facteur

unix_only = pytest.mark.skipif(os.name != "posix", reason="it needs fork or Unix's signals")


def test_threads_share_a_parser(many_texts):
    parser = facteur.Parser(threads=2)
    expected = parser.parse_many(many_texts)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, many_texts)) == expected
        assert list(pool.map(parser.parse_many, [many_texts] * 3)) == [expected] * 3


@pytest.mark.parametrize("method", ["parse", "parse_many", "parse_arrow"])
def test_other_threads_run_during_a_call(method, many_texts):
    call = getattr(facteur.Parser(threads=1), method)
    texts = many_texts[0] if method == "parse" else many_texts
    may_run = threading.Event()
    other = threading.Thread(target=may_run.wait)
    interval = sys.getswitchinterval()
    # The other thread now gets the GIL only if a call gives it up.
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_run.set()
        assert any(call(texts) and not other.is_alive() for _ in range(100_000 if method == "parse" else 100))
    finally:
        sys.setswitchinterval(interval)


def test_a_parser_goes_to_other_processes(texts):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(facteur.Parser().parse_many, texts).result() == facteur.parse_many(texts)


@unix_only
def test_a_child_can_parse_though_threads_were_parsing_at_the_fork():
    script = """
import os, signal, threading
import facteur

texts = ["4 allée des Lilas Brest"] * 300
expected = facteur.parse_many(texts)

def parse_forever():
    while True:
        facteur.parse("")

for _ in range(2):
    threading.Thread(target=parse_forever, daemon=True).start()
for _ in range(100):
    if os.fork() == 0:
        signal.alarm(60)
        os._exit(facteur.parse_many(texts) != expected)
    assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@unix_only
@pytest.mark.parametrize("call", ["Parser('base', threads=1).parse_many", "Parser('base', threads=2).parse_arrow"])
def test_ctrl_c_stops_a_long_call(call):
    # Left alone, the call would take minutes.
    script = f"""
import os, signal, threading
from facteur import Parser

call = {call}
texts = ["4 rue Haute, " * 5] * 2_000_000
try:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    call(texts)
except KeyboardInterrupt:
    print(len(call(["Brest"])))
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=100) == b"1\n"


def test_the_command_has_the_packages_version(command):
    assert facteur.__version__ == importlib.metadata.version("facteur")
    for start in [command], [sys.executable, "-m", "facteur"]:
        assert subprocess.check_output([*start, "--version"], text=True) == f"facteur {facteur.__version__}\n"


@pytest.mark.parametrize(
    "arguments, status",
    [(["Brest"], 0), (["--input", "absent.csv"], 1), (["--no-such-flag"], 2), (["Brest", "x" * 1001], 3)],
)
def test_the_command_gives_its_exit_status(command, arguments, status):
    process = subprocess.run([command, "parse", *arguments], capture_output=True)
    assert process.returncode == status
    assert b"Traceback" not in process.stderr


@unix_only
def test_ctrl_c_stops_the_command(command):
    def reset_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    arguments = [command, "parse", "--format", "jsonl"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(arguments, preexec_fn=reset_ctrl_c, **pipes) as process:
        process.stdin.write(b"29200 Brest\n" * 3000)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["query"] == "29200 brest"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) in (-signal.SIGINT, 130)
        assert b"Traceback" not in process.stderr.read()


@unix_only
def test_the_command_serves_a_grpc_client_generated_as_facteur_v1(command, root):
    arguments = [command, "serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as server:
        try:
            line = next(line for line in server.stderr if b"listening on" in line)
            address = re.search(r"127\.0\.0\.1:\d+", line.decode())[0]
            client = [sys.executable, root / "examples/python/stream.py", address]
            assert b'"nom_commune": "Brest"' in subprocess.check_output(client, input=b"29200 Brest\n")
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
