"""Finds duplicates in Parquet files, town by town: spark-submit dedupe_with_spark.py INPUT COLUMN ID OUTPUT

The output has each row's ID, and in `first` that of the first row with its address.
"""

import sys
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.types import StringType, StructField, StructType

import facteur

source, column, key, destination = sys.argv[1:]
parser = facteur.Parser(threads=1)
# An arrondissement's code opens with these.
CITIES = {"751": "75056", "6938": "69123", "132": "13055"}


def town_of(address: facteur.Address | None) -> str:
    if address is None:
        return ""
    cities = (city for start, city in CITIES.items() if address.citycode.startswith(start))
    return next(cities, address.citycode) or address.normalized.get("code_postal", "")


def add_town(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.append_column("town", pa.array(map(town_of, parser.parse_many(batch[column])), pa.string()))


def dedupe(town: pa.Table) -> pa.Table:
    town = town.sort_by(key)
    numbers = pa.table(facteur.dedupe_table(town, columns=column, parser=parser))["duplicate_of"].to_pylist()
    first = town[key].take(pa.array([number and number - 1 for number in numbers], pa.int64()))
    return pa.table({key: town[key], "first": first})


rows = SparkSession.builder.getOrCreate().read.parquet(source).select(key, column)
with_town = rows.mapInArrow(add_town, StructType([*rows.schema, StructField("town", StringType())]))
result = StructType([rows.schema[key], StructField("first", rows.schema[key].dataType)])
with_town.groupBy("town").applyInArrow(dedupe, result).write.parquet(destination)
