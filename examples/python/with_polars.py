"""Adds a column `parsed` to Parquet files: python with_polars.py INPUT COLUMN OUTPUT"""

import sys

import polars as pl

import facteur

source, column, destination = sys.argv[1:]
# Polars calls the function from its own threads.
parser = facteur.Parser(threads=1)


def parse_address(texts: pl.Series) -> pl.Series:
    return pl.DataFrame(parser.parse_arrow(texts)).to_struct()


parsed_type = parse_address(pl.Series(dtype=pl.String)).dtype
parsed = pl.col(column).map_batches(parse_address, parsed_type, is_elementwise=True)
pl.scan_parquet(source).with_columns(parsed=parsed).sink_parquet(destination)
