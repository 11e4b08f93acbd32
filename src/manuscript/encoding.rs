//! Bytes to text and back, so that what the author did not edit stays as it was.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

pub type Charset = &'static encoding_rs::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub charset: Charset,
    pub has_bom: bool,
}

impl Default for Encoding {
    fn default() -> Self {
        Encoding { charset: UTF_8, has_bom: false }
    }
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum DecodeError {
    #[error("it is not a text file. Save the manuscript as Markdown or plain text")]
    Binary,
    #[error("it has bytes that are not text, from line {0}. Take them out in another editor, or restore the file")]
    Stray(usize),
    #[error("it is {0}, not Markdown or plain text. Word, EPUB and RTF files are read one at a time, or imported")]
    Container(&'static str),
    #[error("line {1} is not valid {0}. Fix that line in an editor, or name another encoding with --encoding")]
    Broken(&'static str, usize),
}

const CONTAINERS: [(&[u8], &str); 3] =
    [(b"PK\x03\x04", "a Word, EPUB or zip file"), (b"%PDF-", "a PDF"), (b"{\\rtf", "an RTF document")];

/// By any of its usual names: `windows-1251`, `cp1251`, `latin1`, `mac`, `shift_jis`.
pub fn charset_named(name: &str) -> Result<Charset, String> {
    let label =
        name.trim().to_lowercase().replace("mac-roman", "mac").replace("macroman", "mac").replace("mac_roman", "mac");
    encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        format!("`{name}` is no encoding. Some are windows-1252, macintosh, windows-1251, gb18030 and shift_jis")
    })
}

pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), DecodeError> {
    decode_as(bytes, None)
}

/// `named` is the author's word for text that is not UTF-8 and has no byte-order mark.
pub fn decode_as(bytes: &[u8], named: Option<Charset>) -> Result<(String, Encoding), DecodeError> {
    if let Some((_, kind)) = CONTAINERS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(DecodeError::Container(kind));
    }
    let zero = memchr::memchr(0, bytes);
    let (charset, mark) = match (encoding_rs::Encoding::for_bom(bytes), zero) {
        (Some(marked), _) => marked,
        (None, Some(_)) if memchr::memchr_iter(0, bytes).count() * 8 < bytes.len() && str::from_utf8(bytes).is_ok() => {
            (UTF_8, 0)
        }
        // Released projects may hold UTF-16 with no mark, which the detector does not know.
        (None, Some(at)) => (if at % 2 == 0 { UTF_16BE } else { UTF_16LE }, 0),
        (None, None) if str::from_utf8(bytes).is_ok() => (UTF_8, 0),
        (None, None) => (named.unwrap_or_else(|| detected(bytes)), 0),
    };
    let (text, is_broken) = charset.decode_without_bom_handling(&bytes[mark..]);
    let is_control = |byte: &u8| (*byte < 32) & (*byte != 27) & !(9..=13).contains(byte);
    // Sums that fit a byte are done many at a time, and a long book waits for this before it is shown.
    let among = |bytes: &[u8]| usize::from(bytes.iter().map(|byte| u8::from(is_control(byte))).sum::<u8>());
    let controls: usize = text.as_bytes().chunks(128).map(among).sum();
    let has_no_words = zero.is_some() && mark == 0 && (is_broken || !text.contains([' ', '\n']) || text.contains('\0'));
    if has_no_words || controls > 2 && controls * 50 > text.len() {
        let sound = bytes.split(|byte| matches!(byte, 0..=8 | 14..=31)).next().unwrap_or_default();
        let line = memchr::memchr_iter(b'\n', sound).count() + 1;
        return Err(if sound.len() > 40 { DecodeError::Stray(line) } else { DecodeError::Binary });
    }
    if is_broken {
        let sound = text.split('\u{FFFD}').next().unwrap_or_default();
        return Err(DecodeError::Broken(charset.name(), sound.matches('\n').count() + 1));
    }
    Ok((text.into_owned(), Encoding { charset, has_bom: mark > 0 }))
}

fn detected(bytes: &[u8]) -> Charset {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // One £ or ï is too little to go by, and a text with next to no accents is English.
    let is_english = bytes.iter().filter(|byte| **byte >= 0xA0).count() <= (bytes.len() / 300).max(2);
    detector.guess(is_english.then_some(b"uk"), Utf8Detection::Deny)
}

impl Encoding {
    /// Whether nothing in the bytes says that this is their encoding.
    pub fn is_guessed(self) -> bool {
        ![UTF_8, UTF_16BE, UTF_16LE].contains(&self.charset)
    }

    /// The bytes, and the encoding used: UTF-8 if the text has a character that its own lacks.
    pub fn encode(self, text: &str) -> (Vec<u8>, Encoding) {
        let mark = if self.has_bom { "\u{FEFF}" } else { "" };
        if self.charset == UTF_8 {
            return ([mark, text].concat().into_bytes(), self);
        }
        if self.charset == UTF_16BE || self.charset == UTF_16LE {
            let order = if self.charset == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
            return (mark.encode_utf16().chain(text.encode_utf16()).flat_map(order).collect(), self);
        }
        match self.charset.encode(text) {
            (bytes, _, false) => (bytes.into_owned(), self),
            (_, _, true) => Encoding { charset: UTF_8, has_bom: true }.encode(text),
        }
    }
}
