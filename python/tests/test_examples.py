"""The examples of docs/python.md and of examples/python."""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FILES = 8


def test_the_manual_shows_real_output(root, index, tmp_path, monkeypatch):
    shutil.copy(index, tmp_path)
    monkeypatch.chdir(tmp_path)
    manual = "".join((root / page).read_text("utf-8") for page in ["README.md", "docs/python.md"])
    session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", manual, re.MULTILINE | re.DOTALL))

    class IgnoringConfidences(doctest.OutputChecker):
        def check_output(self, want, got, flags):
            want, got = (re.sub(r"confidence=[\d.]+", "", output) for output in (want, got))
            return super().check_output(want, got, flags)

    test = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    results = doctest.DocTestRunner(IgnoringConfidences(), optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert results.attempted > 10 and not results.failed


@pytest.fixture
def source(texts, many_texts, tmp_path):
    texts = [*texts, None, *many_texts]
    table = pa.table({"id": range(len(texts)), "adresse": texts, "file": [row % FILES for row in range(len(texts))]})
    (tmp_path / "source").mkdir()
    for file in range(FILES):
        pq.write_table(table.filter(pa.compute.field("file") == file), tmp_path / f"source/{file}.parquet")
    return tmp_path / "source"


def check_rows(output, source, answers):
    rows = pq.read_table(output).sort_by("id").to_pylist()
    parsed = [row.pop("parsed") for row in rows]
    assert rows == pq.read_table(source).sort_by("id").to_pylist()
    expected = answers([row["adresse"] or "" for row in rows], "parse")
    for row, columns, answer in zip(rows, parsed, expected, strict=True):
        values = {name: value for name, value in (columns or {}).items() if value is not None}
        if row["adresse"] is None:
            assert values == {}
        elif "error" in answer:
            assert values == {"error": answer["error"]["message"]}
        else:
            texts = {name: answer[name] for name in ["query", "citycode", "country"] if answer[name]}
            confidence = pytest.approx(answer["confidence"])
            assert values == answer["fields"] | texts | {"confidence": confidence, "abroad": answer["abroad"]}


@pytest.mark.parametrize("engine", ["duckdb", "polars"])
def test_an_engine_gives_the_librarys_rows(engine, root, source, answers, tmp_path):
    script = root / f"examples/python/with_{engine}.py"
    subprocess.run([sys.executable, script, source / "*.parquet", "adresse", tmp_path / "out.parquet"], check=True)
    check_rows(tmp_path / "out.parquet", source, answers)


def test_spark_gives_the_librarys_rows_from_two_workers(root, source, answers, tmp_path):
    events = tmp_path / "events"
    events.mkdir()
    settings = {
        # Each worker is a process of its own, with one core. No task starts until both are there.
        "master": "local-cluster[2,1,1024]",
        "cores.max": 2,
        "scheduler.minRegisteredResourcesRatio": 1,
        "scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "driver.host": "127.0.0.1",
        "ui.enabled": "false",
        "eventLog.enabled": "true",
        "eventLog.dir": events,
        "eventLog.compress": "false",
        "eventLog.rolling.enabled": "false",
    }
    home = Path(find_spec("pyspark").origin).parent
    environment = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    flags = [f"--conf=spark.{name}={value}" for name, value in settings.items()]
    script = root / "examples/python/with_spark.py"
    arguments = [home / "bin/spark-submit", *flags, script, source, "adresse", tmp_path / "out"]
    subprocess.run(arguments, env=os.environ | environment, cwd=tmp_path, check=True, timeout=600)

    check_rows(tmp_path / "out", source, answers)
    log = [json.loads(line) for file in events.glob("app-*") for line in file.read_text().splitlines()]
    tasks = [event for event in log if event["Event"] == "SparkListenerTaskEnd"]
    writers = [task for task in tasks if task["Task Metrics"]["Output Metrics"]["Records Written"]]
    assert len({task["Task Info"]["Executor ID"] for task in writers}) == 2


def test_spark_finds_the_duplicates_of_each_town(root, tmp_path):
    texts = ["4 rue Haute 29200 Brest", "4 rue Haute Caen", "4 r Haute, Brest", None]
    texts += ["5 rue Étienne Marcel 75001 Paris", "5 rue Etienne Marcel 75002"]
    pq.write_table(pa.table({"id": range(10, 16), "adresse": texts}), tmp_path / "in.parquet")
    home = Path(find_spec("pyspark").origin).parent
    environment = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    flags = ["--master=local[1]", "--conf=spark.ui.enabled=false", "--conf=spark.driver.host=127.0.0.1"]
    script = root / "examples/python/dedupe_with_spark.py"
    arguments = [home / "bin/spark-submit", *flags, script, tmp_path / "in.parquet", "adresse", "id", tmp_path / "out"]
    subprocess.run(arguments, env=os.environ | environment, cwd=tmp_path, check=True, timeout=600)
    assert pq.read_table(tmp_path / "out").sort_by("id")["first"].to_pylist() == [None, None, 10, None, None, 14]
