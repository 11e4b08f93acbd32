//! Rows of named fields, read one at a time from JSON Lines, CSV or Parquet, and written as CSV.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::manuscript::{decode, one_line};

/// A field that is null is left out.
pub type Fields = BTreeMap<String, String>;
pub type Rows = Box<dyn Iterator<Item = Result<Fields>>>;

pub fn json_lines(text: impl BufRead + 'static) -> Rows {
    let row = |(at, line): (usize, std::io::Result<String>)| {
        let fields: serde_json::Map<String, Value> = serde_json::from_str(line?.trim_start_matches('\u{FEFF}'))
            .map_err(|error| anyhow!("line {} is not a JSON object: {error}", at + 1))?;
        let field =
            |(name, value): (String, Value)| (name, value.as_str().map_or_else(|| value.to_string(), Into::into));
        Ok(fields.into_iter().filter(|it| !it.1.is_null()).map(field).collect())
    };
    Box::new(text.lines().enumerate().filter(|it| !it.1.as_ref().is_ok_and(|line| line.trim().is_empty())).map(row))
}

/// A spreadsheet in many countries parts its cells with `;`, and saves them in Windows-1252.
fn csv(text: impl Read + 'static, first_line: &[u8]) -> Result<Rows> {
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(|own| first_line.iter().filter(|it| *it == own).count());
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter.unwrap_or(b',')).flexible(true).from_reader(text);
    let text = |bytes: &[u8]| {
        String::from_utf8(bytes.into()).unwrap_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0.into())
    };
    let names: Vec<String> = reader.byte_headers()?.iter().map(|it| text(it).trim().to_lowercase()).collect();
    Ok(Box::new(
        reader.into_byte_records().map(move |row| Ok(names.iter().cloned().zip(row?.iter().map(text)).collect())),
    ))
}

#[cfg(feature = "parquet")]
fn parquet(file: File) -> Result<Rows> {
    use parquet::record::{Field, Row};
    let fields = |row: Row| {
        let field = |(name, value): (String, Field)| {
            (name, if let Field::Str(text) = value { text } else { value.to_string() })
        };
        row.into_columns().into_iter().filter(|it| it.1 != Field::Null).map(field).collect()
    };
    Ok(Box::new(parquet::file::reader::SerializedFileReader::new(file)?.into_iter().map(move |row| Ok(fields(row?)))))
}

#[cfg(not(feature = "parquet"))]
fn parquet(_: File) -> Result<Rows> {
    anyhow::bail!("it is Parquet, which this build does not read. Install throughline with `--features parquet`")
}

/// The format is told by the file's first bytes.
pub fn rows(path: &Path) -> Result<Rows> {
    let open = || -> Result<Rows> {
        let mut text: Box<dyn BufRead> = Box::new(BufReader::new(File::open(path)?));
        match text.fill_buf()? {
            [b'P', b'A', b'R', b'1', ..] => return parquet(File::open(path)?),
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [_, 0, ..] | [0, ..] => {
                text = Box::new(Cursor::new(decode(&super::read_whole(path)?)?.0))
            }
            _ => {}
        }
        let start = text.fill_buf()?;
        let start = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(start).trim_ascii_start();
        let first_line = start.split(|it| *it == b'\n').next().unwrap_or_default().to_vec();
        match first_line.first() {
            Some(b'{') => Ok(json_lines(text)),
            Some(b'[') => Err(anyhow!("it is one JSON list. Put each record on a line of its own, as JSON Lines")),
            _ => csv(text, &first_line),
        }
    };
    let name = path.display().to_string();
    let named = move |error: anyhow::Error| anyhow!("cannot read {name}: {error}");
    Ok(Box::new(open().map_err(&named)?.map(move |row| row.map_err(&named))))
}

/// No cell can be taken for a formula.
pub fn as_csv(rows: &[Vec<String>]) -> Result<String> {
    let cell = |text: &String| match one_line(text) {
        text if text.starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite) => format!("'{text}"),
        text => text,
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(cell))?;
    }
    Ok(String::from_utf8(writer.into_inner().ok().context("cannot write CSV")?)?)
}
