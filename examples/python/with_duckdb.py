"""Adds a column `parsed` to Parquet files: python with_duckdb.py INPUT COLUMN OUTPUT"""

import sys

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType

import facteur

source, column, destination = sys.argv[1:]
# DuckDB calls the function from its own threads.
parser = facteur.Parser(threads=1)


def parse_address(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.table(parser.parse_arrow(texts)).to_struct_array()


no_rows = duckdb.from_arrow(parser.parse_arrow([]))
parsed_type = duckdb.struct_type(dict(zip(no_rows.columns, no_rows.types, strict=True)))
duckdb.create_function("parse_address", parse_address, [duckdb.string_type()], parsed_type, type=PythonUDFType.ARROW)

parsed = duckdb.FunctionExpression("parse_address", duckdb.ColumnExpression(column)).alias("parsed")
duckdb.read_parquet(source).select(duckdb.StarExpression(), parsed).write_parquet(destination)
