"""Adds a column `parsed` to Parquet files: spark-submit with_spark.py INPUT COLUMN OUTPUT"""

import sys
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

import facteur

source, column, destination = sys.argv[1:]
# Spark runs a task on each core. It sends the parser to them as its arguments, not as its weights.
parser = facteur.Parser(threads=1)


def add_parsed(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        parsed = pa.table(parser.parse_arrow(batch[column]))
        yield batch.append_column("parsed", parsed.to_struct_array().combine_chunks())


rows = SparkSession.builder.getOrCreate().read.parquet(source)
parsed_type = from_arrow_schema(pa.schema(parser.parse_arrow([])))
rows.mapInArrow(add_parsed, StructType([*rows.schema, StructField("parsed", parsed_type)])).write.parquet(destination)
