"""Whole tables get the answers that the command gives for the same file."""

import datetime
import decimal
import json
import subprocess

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import facteur

CLIENTS = {
    "Nom": ["A", "B", None],
    "N°": [12, 8, None],
    "B/T/Q": ["bis", None, None],
    "Voie": ["r Victor Hugo", "av. de la Gare", None],
    "CP": [69002.0, 14000.0, None],
    "Ville": ["Lyon", "Caen", None],
    "Note": [None, None, None],
}
FRAMES = {
    "pyarrow": pa.table,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "polars, lazy": pl.LazyFrame,
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
}


def run(command, *arguments):
    subprocess.run([command, *arguments], check=True)


@pytest.mark.parametrize("kind", FRAMES)
def test_every_kind_of_table_gets_the_commands_rows(kind, command, index, tmp_path):
    pq.write_table(pa.table(CLIENTS), tmp_path / "a.parquet")
    run(command, "geocode", "--geocoder", index, "--input", tmp_path / "a.parquet", "--output", tmp_path / "b.parquet")
    expected = pq.read_table(tmp_path / "b.parquet").drop_columns("geometry").to_pylist()
    table = facteur.Geocoder(index).geocode_table(FRAMES[kind](CLIENTS))
    assert pa.table(table).to_pylist() == expected
    assert expected[0]["geocode_id"] == "69382_0010_00012_bis"
    assert table.address_columns == ["number=N°", "suffix=B/T/Q", "street=Voie", "postcode=CP", "town=Ville"]


def test_a_pandas_frame_keeps_its_index_and_may_mix_numbers_and_texts():
    frame = pd.DataFrame({"CP": [7300, "29200", None], "Ville": ["Tournon", "Brest", "Caen"]}, index=[7, 3, 5])
    frame["Nom"] = pd.Series(["Zo\udce9", "B", None], index=frame.index, dtype=object)
    parsed = facteur.parse_table(frame).to_pandas()
    assert parsed["query"].to_dict() == {7: "07300 tournon", 3: "29200 brest", 5: "caen"}


def test_rows_keep_their_order_across_batches(many_texts):
    table = pa.table({"adresse": pa.chunked_array([many_texts[:700], [], many_texts[700:]], pa.string())})
    parsed = pl.DataFrame(facteur.Parser(threads=3).parse_table(table))
    assert parsed.drop("adresse").equals(pl.DataFrame(facteur.parse_arrow(many_texts)))
    assert pa.table(facteur.parse_table(table.slice(0, 0))).column_names == parsed.columns


def test_two_addresses_are_refused_until_each_is_chosen():
    table = pa.table({"Adresse": ["14000 Caen"], "Adresse de livraison": ["29200 Brest"]})
    with pytest.raises(ValueError, match=r'columns=\["line=Adresse de livraison"\]'):
        facteur.parse_table(table)
    first = facteur.parse_table(table, columns=["Adresse"])
    [row] = pa.table(facteur.parse_table(first, columns={"line": "Adresse de livraison"}, prefix="liv_")).to_pylist()
    assert (row["citycode"], row["liv_citycode"]) == ("14118", "29019")


@pytest.mark.parametrize("frame", [["Brest"], pl.Series(["Brest"])])
def test_what_is_no_table_is_refused(frame):
    with pytest.raises(TypeError, match="expected a table"):
        facteur.parse_table(frame)


@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip"])
def test_parquet_keeps_its_types_and_duckdb_reads_the_points(codec, command, index, tmp_path):
    table = pa.table(
        {
            "adresse": pa.array(["12 bis r Victor Hugo 69002 Lyon", "Lyon, rue Inconnue"]).dictionary_encode(),
            "montant": [decimal.Decimal("12.50"), None],
            "vu": pa.array([datetime.datetime(2024, 3, 1), None], pa.timestamp("ms", "Europe/Paris")),
            "lots": [[{"a": 1}], []],
            "uuid": pa.array([bytes(16), None], pa.uuid()),
        }
    )
    pq.write_table(table, tmp_path / "a.parquet", compression=codec)
    output = tmp_path / "b.parquet"
    run(command, "geocode", "--geocoder", index, "--input", tmp_path / "a.parquet", "--output", output)
    assert pq.read_table(output, columns=table.column_names).equals(pq.read_table(tmp_path / "a.parquet"))
    assert json.loads(pq.read_metadata(output).metadata[b"geo"])["primary_column"] == "geometry"
    trusted, untrusted = duckdb.sql(f"SELECT geometry::VARCHAR, geocode_lon, geocode_lat FROM '{output}'").fetchall()
    assert trusted[0] == f"POINT ({trusted[1]} {trusted[2]})" and untrusted[0] is None
