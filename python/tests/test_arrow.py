import subprocess
import sys
import tracemalloc

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import facteur

LABELS = facteur.Parser().labels


def row_of(address):
    if address is None or address.error:
        empty = dict.fromkeys([*LABELS, "query", "confidence", "error", "citycode", "country", "abroad"])
        return empty | {"error": address and address.error}
    return {label: address.fields.get(label) for label in LABELS} | {
        "query": address.query or None,
        "confidence": address.confidence,
        "error": None,
        "citycode": address.citycode or None,
        "country": address.country or None,
        "abroad": address.abroad,
    }


def rows_of(table):
    table = pa.table(table)
    table.validate(full=True)
    return table.to_pylist()


COLUMNS = {
    "list": list,
    "pyarrow": pa.array,
    "pyarrow, large": lambda texts: pa.array(texts, pa.large_string()),
    "pyarrow, sliced": lambda texts: pa.array(["Brest", None, *texts, "Caen"])[2:-1],
    "pyarrow, chunked": lambda texts: pa.chunked_array([texts[:1], [], texts[1:]], pa.string()),
    "pyarrow, dictionary": lambda texts: pa.array(texts).dictionary_encode(),
    "pyarrow, table": lambda texts: pa.table({"text": ["Brest", *texts]}).slice(1),
    "pandas": pd.Series,
    "pandas, objects": lambda texts: pd.Series(texts, dtype=object),
    "pandas, categories": lambda texts: pd.Series(texts, dtype="category"),
    "numpy, with NA": lambda texts: pd.Series(texts, dtype="string").to_numpy(),
    "polars": pl.Series,
    "polars, categories": lambda texts: pl.Series(texts, dtype=pl.Categorical),
    "duckdb": lambda texts: duckdb.from_arrow(pa.table({"text": texts})),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_every_kind_of_column_gives_the_same_rows(kind, texts):
    texts = [*texts[:3], None, *texts[3:]]
    addresses = facteur.parse_many(texts)
    assert rows_of(facteur.parse_arrow(COLUMNS[kind](texts))) == [row_of(address) for address in addresses]
    assert facteur.parse_many(COLUMNS[kind](texts)) == addresses


def test_a_null_gives_nulls_and_a_refused_text_an_error():
    not_utf8 = pa.array([None, b"x" * 1001, b"all\xe9e", b"Brest"]).view(pa.string())
    null, too_long, badly_encoded, brest = rows_of(facteur.parse_arrow(not_utf8))
    assert set(null.values()) == {None}
    assert "1000 characters" in too_long.pop("error") and set(too_long.values()) == {None}
    assert "encoding" in badly_encoded["error"]
    assert (brest["nom_commune"], brest["error"]) == ("Brest", None)


def test_one_text_that_is_not_unicode_fails_alone_in_a_series():
    bad, good = rows_of(facteur.parse_arrow(pd.Series(["all\udce9e", "Brest"], dtype=object)))
    assert "encoding" in bad["error"] and good["nom_commune"] == "Brest"


@pytest.mark.parametrize(
    "column", [[], pa.chunked_array([], pa.string()), pa.nulls(2), pd.Series([float("nan")]), pl.Series([None, None])]
)
def test_a_column_with_no_text_has_the_usual_schema(column):
    table = pa.table(facteur.parse_arrow(column))
    assert len(table) == len(column)
    assert table.schema == pa.schema(facteur.parse_arrow(["Brest"]))


@pytest.mark.parametrize("threads", [1, 3])
def test_rows_keep_their_order(threads, many_texts):
    table = facteur.Parser(threads=threads).parse_arrow(pa.array(many_texts))
    assert rows_of(table) == [row_of(facteur.parse(text)) for text in many_texts]


def test_rows_never_become_python_objects(many_texts):
    column = pa.array(many_texts)
    facteur.parse_arrow(column[:1])
    tracemalloc.start()
    facteur.parse_arrow(column)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < len(many_texts)


def test_every_engine_reads_the_same_table_again(many_texts):
    table = facteur.parse_arrow(many_texts)
    expected = rows_of(table)
    assert (len(table), table.column_names) == (len(many_texts), list(expected[0]))
    assert pl.DataFrame(table).to_dicts() == expected
    assert duckdb.sql('SELECT bp FROM "table"').fetchall() == [(row["bp"],) for row in expected]
    assert list(table.to_pandas()["bp"]) == [row["bp"] for row in expected]


def test_a_pandas_join_lines_up_after_a_filter():
    frame = pd.DataFrame({"text": ["14000 Caen", "29200 Brest", "35000 Rennes"]}).iloc[[2, 1]]
    joined = frame.join(facteur.parse_arrow(frame["text"]).to_pandas())
    assert list(joined["nom_commune"]) == ["Rennes", "Brest"]


def test_normal_forms_and_countries_are_columns_too():
    table = facteur.parse_arrow(pl.Series(["4 bd St-Michel"] * 2), country=pl.Series(["FR", "BE"]), normalized=True)
    french, belgian = rows_of(table)
    assert (french["normalized_nom_voie"], french["normalized_bp"]) == ("boulevard saint michel", None)
    assert (belgian["country"], belgian["abroad"]) == ("BE", True)


@pytest.mark.parametrize(
    "column, message",
    [
        (pa.array([75005]), "got one of Int64"),
        (pd.DataFrame({"street": ["rue Haute"], "town": ["Caen"]}), "got 2 columns"),
        (pd.DataFrame({"text": ["Caen"]}).to_numpy(), "got a table"),
    ],
)
def test_what_is_not_a_column_of_texts_is_refused(column, message):
    with pytest.raises(TypeError, match=message):
        facteur.parse_arrow(column)


def test_a_stream_that_fails_gives_no_partial_table():
    def batches():
        yield pa.record_batch({"text": ["Caen"]})
        raise OSError("the disk is gone")

    with pytest.raises(ValueError, match="the disk is gone"):
        facteur.parse_arrow(pa.RecordBatchReader.from_batches(pa.schema({"text": pa.string()}), batches()))


def test_pandas_and_polars_need_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import facteur, pandas, polars
assert polars.DataFrame(facteur.parse_arrow(polars.Series(["29200 Brest"])))["nom_commune"].item() == "Brest"
assert facteur.parse_many(pandas.Series(["Brest", None])) == [facteur.parse("Brest"), None]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
