//! MessagePack as NovelAI writes it, with the records and bundled strings of the `msgpackr` library. The usual readers
//! do not know those.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

const DEEPEST: usize = 100;
const MOST_VALUES: usize = 3_000_000;

#[derive(Default)]
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    values: usize,
    /// The keys of each kind of record.
    shapes: FxHashMap<u8, Vec<String>>,
    /// Two strings from which others are cut, each with how far it has been used.
    bundle: [(Vec<u16>, usize); 2],
    /// Where those two lie, to be stepped over.
    bundle_bytes: std::ops::Range<usize>,
}

/// A key as text, since ids are numbers.
pub fn key(value: &Value) -> String {
    value.as_str().map_or_else(|| value.as_f64().map(|it| it.to_string()).unwrap_or_default(), String::from)
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..self.at.checked_add(length)?)?;
        self.at += length;
        Some(taken)
    }

    fn number(&mut self, length: usize) -> Option<u64> {
        Some(self.take(length)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn text(&mut self, length: u64) -> Option<Value> {
        Some(String::from_utf8_lossy(self.take(length as usize)?).into())
    }

    fn list(&mut self, length: u64, depth: usize) -> Option<Value> {
        (0..length).map(|_| self.value(depth + 1)).collect()
    }

    fn map(&mut self, length: u64, depth: usize) -> Option<Value> {
        let entries = (0..length).map(|_| Some((key(&self.value(depth + 1)?), self.value(depth + 1)?)));
        entries.collect::<Option<Map<_, _>>>().map(Value::Object)
    }

    fn record(&mut self, id: u8, depth: usize) -> Option<Value> {
        let fields = self.shapes.get(&id)?.clone().into_iter().map(|key| Some((key, self.value(depth + 1)?)));
        fields.collect::<Option<Map<_, _>>>().map(Value::Object)
    }

    fn bundled(&mut self, depth: usize) -> Option<Value> {
        let length = self.value(depth + 1)?.as_i64()?;
        let (units, used) = &mut self.bundle[usize::from(length > 0)];
        let own = units.get(*used..used.checked_add(length.unsigned_abs() as usize)?)?;
        *used += own.len();
        Some(String::from_utf16_lossy(own).into())
    }

    fn extension(&mut self, length: u64, depth: usize) -> Option<Value> {
        let (kind, payload) = (self.take(1)?[0], self.take(length as usize)?);
        match (kind, payload) {
            (0x72, [id, ..]) => {
                let keys = self.value(depth + 1)?.as_array()?.iter().map(key).collect();
                self.shapes.insert(*id, keys);
                self.record(*id, depth)
            }
            (0x62, &[a, b, c, d]) => {
                let (back, start) = (self.at, (self.at - 4).checked_add(u32::from_be_bytes([a, b, c, d]) as usize)?);
                (self.at, self.bundle_bytes) = (start, 0..0);
                for at in 0..2 {
                    self.bundle[at] = (self.value(depth + 1)?.as_str()?.encode_utf16().collect(), 0);
                }
                (self.bundle_bytes, self.at) = (start..self.at, back);
                // Reading the same strings again and again must run out too.
                self.values += self.bundle_bytes.len() / 16;
                self.value(depth + 1)
            }
            // NovelAI's own kinds, and a set, only tag the value that follows.
            (20..=42 | 0x73, _) => self.value(depth + 1),
            _ => Some(Value::Null),
        }
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        self.values += 1;
        if depth >= DEEPEST || self.values >= MOST_VALUES {
            return None;
        }
        if self.bundle_bytes.contains(&self.at) {
            self.at = self.bundle_bytes.end;
        }
        let marker = self.take(1)?[0];
        match marker {
            0x40..=0x7F if self.shapes.contains_key(&marker) => self.record(marker, depth),
            0x00..=0x7F => Some(marker.into()),
            0x80..=0x8F => self.map((marker & 0xF).into(), depth),
            0x90..=0x9F => self.list((marker & 0xF).into(), depth),
            0xA0..=0xBF => self.text((marker & 0x1F).into()),
            0xC0 => Some(Value::Null),
            0xC1 => self.bundled(depth),
            0xC2 | 0xC3 => Some((marker == 0xC3).into()),
            0xC4..=0xC6 => {
                self.number(1 << (marker - 0xC4)).and_then(|length| self.take(length as usize)).map(|_| Value::Null)
            }
            0xC7..=0xC9 => self.number(1 << (marker - 0xC7)).and_then(|length| self.extension(length, depth)),
            0xCA => Some(f32::from_bits(self.number(4)? as u32).into()),
            0xCB => Some(f64::from_bits(self.number(8)?).into()),
            0xCC..=0xCF => self.number(1 << (marker - 0xCC)).map(Value::from),
            0xD0..=0xD3 => {
                let unused = 64 - (8 << (marker - 0xD0));
                Some((((self.number(1 << (marker - 0xD0))? << unused) as i64) >> unused).into())
            }
            0xD4..=0xD8 => self.extension(1 << (marker - 0xD4), depth),
            0xD9..=0xDB => self.number(1 << (marker - 0xD9)).and_then(|length| self.text(length)),
            0xDC | 0xDD => self.number(2 << (marker - 0xDC)).and_then(|length| self.list(length, depth)),
            0xDE | 0xDF => self.number(2 << (marker - 0xDE)).and_then(|length| self.map(length, depth)),
            0xE0..=0xFF => Some((marker as i8).into()),
        }
    }
}

/// `None` if it is damaged.
pub fn read(bytes: &[u8]) -> Option<Value> {
    Reader { bytes, ..Reader::default() }.value(0)
}
