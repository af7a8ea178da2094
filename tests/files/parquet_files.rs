//! Parquet, in and out.

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BinaryArray, BinaryViewArray, Date32Array, Decimal128Array, DictionaryArray, Float64Array,
    Int64Array, IntervalYearMonthArray, LargeBinaryArray, RecordBatch, StringArray, TimestampSecondArray,
};
use arrow_schema::DataType;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::json;

use crate::common::Folder;
use crate::{assert_refused, parse, rows};

fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn read_parquet(folder: &Folder, name: &str) -> RecordBatch {
    let builder = ParquetRecordBatchReaderBuilder::try_new(File::open(folder.path(name)).unwrap()).unwrap();
    let schema = builder.schema().clone();
    let batch = builder.with_batch_size(1 << 16).build().unwrap().next().unwrap().unwrap();
    batch.with_schema(schema).unwrap()
}

fn clients() -> RecordBatch {
    let amounts = Decimal128Array::from(vec![Some(1250), None]).with_precision_and_scale(9, 2).unwrap();
    let columns: [(&str, ArrayRef); 5] = [
        ("id", Arc::new(Int64Array::from(vec![9_007_199_254_740_993, 2]))),
        ("adresse", Arc::new(StringArray::from(vec![Some("4 rue Haute"), None]))),
        ("cp", Arc::new(Float64Array::from(vec![7300.0, f64::NAN]))),
        ("montant", Arc::new(amounts)),
        ("vu", Arc::new(TimestampSecondArray::from(vec![Some(0), None]).with_timezone("Europe/Paris"))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

#[test]
fn parquet_to_parquet_keeps_every_column_as_it_was() {
    let folder = Folder::with("a", parquet(&clients()));
    assert_eq!(folder.run("parse --input a --output b.parquet").status, 0);
    let output = read_parquet(&folder, "b.parquet");
    assert_eq!(output.project(&[0, 1, 2, 3, 4]).unwrap(), clients());
    assert_eq!(Vec::from_iter(output["query"].as_string::<i32>()), [Some("4 rue haute 07300"), None]);
    assert_eq!(*output["confidence"].data_type(), DataType::Float32);
}

#[test]
fn its_values_keep_their_meaning_in_text() {
    let rows = rows("a.parquet", parquet(&clients()), "");
    assert_eq!(
        json!([rows[0]["id"], rows[0]["montant"], rows[0]["vu"], rows[1]["montant"]]),
        json!([9_007_199_254_740_993_i64, 12.5, "1970-01-01T00:00:00Z", null])
    );
    let piped = crate::common::run(&["parse"], &parquet(&clients())).stdout;
    assert!(piped.contains("\n9007199254740993,4 rue Haute,7300.0,12.50,"), "{piped}");
}

#[test]
fn many_rows_keep_their_order() {
    let texts: StringArray = (0..3000).map(|row| Some(format!("{} rue Haute", 1 + row % 199))).collect();
    let folder = Folder::with(
        "a.parquet",
        parquet(&RecordBatch::try_from_iter([("adresse", Arc::new(texts) as _)]).unwrap()),
    );
    folder.run("parse --input a.parquet --output b.parquet --threads 3");
    let output = read_parquet(&folder, "b.parquet");
    let [texts, queries] = ["adresse", "query"].map(|name| output[name].as_string::<i32>());
    assert_eq!(output.num_rows(), 3000);
    assert!(texts.iter().zip(queries).all(|(text, query)| text.map(str::to_lowercase).as_deref() == query));
}

#[test]
fn json_gives_its_types_and_csv_stays_text() {
    let lines = r#"{"text":"Caen","a":1,"b":1,"c":true,"d":1}
        {"text":"Brest","a":2,"b":0.5,"d":"x"}"#;
    let folder = Folder::with("a.jsonl", lines);
    folder.run("parse --input a.jsonl --output b.parquet");
    let output = read_parquet(&folder, "b.parquet");
    let types = ["a", "b", "c", "d"].map(|name| output[name].data_type().clone());
    assert_eq!(types, [DataType::Int64, DataType::Float64, DataType::Boolean, DataType::Utf8]);

    let folder = Folder::with("a.csv", "code;code;adresse\n01053;;Caen\n2;;Brest;extra\n");
    assert_refused(&folder.run("parse --input a.csv --output b.parquet"), 3, "carry an error: 1");
    let output = read_parquet(&folder, "b.parquet");
    assert_eq!(output["other_code"].null_count(), 2);
    assert_eq!(
        [output["code"].as_string::<i32>().value(0), output["adresse"].as_string::<i32>().value(1)],
        ["01053", "Brest;extra"]
    );
}

#[test]
fn a_damaged_file_is_an_error() {
    let whole = parquet(&clients());
    assert_refused(&parse("a.parquet", &whole[..whole.len() / 2], ""), 1, "not a readable Parquet file");
}

fn with_column(name: &str, column: ArrayRef) -> RecordBatch {
    let towns: ArrayRef = Arc::new(StringArray::from(vec!["Caen"]));
    RecordBatch::try_from_iter([("ville", towns), (name, column)]).unwrap()
}

#[test]
fn a_value_with_no_text_is_passed_on_or_else_refused_by_its_columns_name() {
    let infinity = with_column("fin", Arc::new(Date32Array::from(vec![i32::MAX])));
    let folder = Folder::with("a.parquet", parquet(&infinity));
    assert_eq!(folder.run("parse --input a.parquet --output b.parquet").status, 0);
    assert_eq!(read_parquet(&folder, "b.parquet").project(&[0, 1]).unwrap(), infinity);
    assert_refused(&folder.run("parse --input a.parquet"), 1, r#"column "fin" cannot be read"#);

    let months = with_column("bail", Arc::new(IntervalYearMonthArray::from(vec![1])));
    assert_refused(&parse("a.parquet", parquet(&months), ""), 1, r#"column "bail" is an INTERVAL"#);
}

#[test]
fn text_that_is_stored_as_bytes_is_read_as_text() {
    let street = "4 allée Haute".as_bytes();
    let values = Arc::new(BinaryArray::from(vec![street]));
    let columns: [ArrayRef; 4] = [
        values.clone(),
        Arc::new(LargeBinaryArray::from(vec![street])),
        Arc::new(BinaryViewArray::from(vec![street])),
        Arc::new(DictionaryArray::<Int32Type>::new(vec![0].into(), values)),
    ];
    for column in columns {
        assert_eq!(
            rows("a.parquet", parquet(&with_column("adresse", column)), "")[0]["text"],
            "4 allée Haute\nCaen"
        );
    }
    let garbled = with_column("adresse", Arc::new(BinaryArray::from(vec![&b"4 all\xe9e Haute"[..]])));
    assert_refused(&parse("a.parquet", parquet(&garbled), ""), 3, "carry an error: 1");
}
