//! Bytes to text and back, so that what the author did not edit stays as it was.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8 { bom: bool },
    Utf16 { big_endian: bool, bom: bool },
    Windows1252,
}

impl Default for Encoding {
    fn default() -> Self {
        Encoding::Utf8 { bom: false }
    }
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum DecodeError {
    #[error("it is not a text file. Save the manuscript as Markdown or plain text")]
    Binary,
    #[error("it is {0}, not Markdown or plain text. Word, EPUB and RTF files are read one at a time, or imported")]
    Container(&'static str),
    #[error("it is UTF-16 with a broken character. Open it in an editor and save it as UTF-8")]
    BrokenUtf16,
    #[error("line {0} is not valid UTF-8, though the rest is. Mend that line in an editor")]
    BrokenUtf8(usize),
}

const CONTAINERS: [(&[u8], &str); 3] =
    [(b"PK\x03\x04", "a Word, EPUB or zip file"), (b"%PDF-", "a PDF"), (b"{\\rtf", "an RTF document")];

pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), DecodeError> {
    if let Some((_, kind)) = CONTAINERS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(DecodeError::Container(kind));
    }
    let (text, encoding) = match utf16_order(bytes) {
        Some((big_endian, bom)) => {
            let codec = if big_endian { UTF_16BE } else { UTF_16LE };
            let text = codec.decode_without_bom_handling_and_without_replacement(&bytes[2 * usize::from(bom)..]);
            (text.ok_or(DecodeError::BrokenUtf16)?.into_owned(), Encoding::Utf16 { big_endian, bom })
        }
        None if bytes.contains(&0) => return Err(DecodeError::Binary),
        None => decode_bytewise(bytes)?,
    };
    let controls = text.bytes().filter(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)).count();
    if controls > 2 && controls * 50 > text.len() { Err(DecodeError::Binary) } else { Ok((text, encoding)) }
}

fn decode_bytewise(bytes: &[u8]) -> Result<(String, Encoding), DecodeError> {
    let body = bytes.strip_prefix(b"\xEF\xBB\xBF");
    let (bom, body) = (body.is_some(), body.unwrap_or(bytes));
    let fault = match std::str::from_utf8(body) {
        Ok(text) => return Ok((text.to_owned(), Encoding::Utf8 { bom })),
        Err(fault) => fault,
    };
    // Reading a damaged UTF-8 file as Windows-1252 would garble every accent and curly quote in it.
    let (mut sound, mut broken) = (0, 0);
    for chunk in body.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += chunk.invalid().len();
    }
    if bom || sound > broken {
        let line = body[..fault.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count() + 1;
        return Err(DecodeError::BrokenUtf8(line));
    }
    Ok((WINDOWS_1252.decode_without_bom_handling(body).0.into_owned(), Encoding::Windows1252))
}

/// Whether the bytes are big-endian and carry a BOM, if they are UTF-16 at all.
fn utf16_order(bytes: &[u8]) -> Option<(bool, bool)> {
    match bytes {
        [0xFF, 0xFE, ..] => return Some((false, true)),
        [0xFE, 0xFF, ..] => return Some((true, true)),
        _ => {}
    }
    let pairs = || bytes.chunks_exact(2).take(512);
    let mostly_zero =
        |side: usize| pairs().filter(|pair| pair[side] == 0 && pair[1 - side] != 0).count() * 3 > pairs().count() * 2;
    [(0, true), (1, false)].into_iter().find(|(side, _)| mostly_zero(*side)).map(|(_, big)| (big, false))
}

impl Encoding {
    /// The bytes, and the encoding used: UTF-8 if the text has outgrown Windows-1252.
    pub fn encode(self, text: &str) -> (Vec<u8>, Encoding) {
        let mark = |bom| if bom { "\u{FEFF}" } else { "" };
        match self {
            Encoding::Utf8 { bom } => ([mark(bom), text].concat().into_bytes(), self),
            Encoding::Utf16 { big_endian, bom } => {
                let order = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                (mark(bom).encode_utf16().chain(text.encode_utf16()).flat_map(order).collect(), self)
            }
            Encoding::Windows1252 => match WINDOWS_1252.encode(text) {
                (bytes, _, false) => (bytes.into_owned(), self),
                (_, _, true) => Encoding::Utf8 { bom: true }.encode(text),
            },
        }
    }
}
