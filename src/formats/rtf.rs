//! Reading RTF.

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, WINDOWS_1252};
use rustc_hash::FxHashMap;

use super::document::{Asides, Document, Left, Paragraph, blocks_of, footnote};
use super::inline::{self, Style};

pub const RTF: &[u8] = b"{\\rtf";
const DEEPEST: usize = 1000;
/// In bytes, of what the text will take in memory. Pictures take none.
const MOST_HELD: usize = 256 << 20;
/// About what a paragraph or a run takes beside its text.
const OVERHEAD: usize = 250;
/// Groups that are not the text, though no `\*` says so.
const NOT_TEXT: &str = "colortbl info listtext pntext fldinst xe tc nonshppict shprslt filetbl listtable revtbl";
/// Groups that are left out, by what the summary calls them.
const LEFT_OUT: [(&str, &str); 5] = [
    ("annotation", "comment"),
    ("pict", "picture"),
    ("object", "embedded document"),
    ("shptxt dptxbxtext", "text box"),
    ("header headerl headerr headerf footer footerl footerr footerf", "running head"),
];
const CHARACTERS: [(&str, &str); 14] = [
    ("line", "\n"),
    ("tab", " "),
    ("cell", " "),
    ("emdash", "—"),
    ("endash", "–"),
    ("lquote", "‘"),
    ("rquote", "’"),
    ("ldblquote", "“"),
    ("rdblquote", "”"),
    ("bullet", "•"),
    ("emspace", " "),
    ("enspace", " "),
    ("~", "\u{A0}"),
    ("_", "-"),
];
/// The code page of each font character set that is not the document's.
const CHARACTER_SETS: [(i32, i32); 18] = [
    (77, 10000),
    (78, 932),
    (79, 949),
    (80, 936),
    (81, 950),
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (163, 1258),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (222, 874),
    (238, 1250),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Text,
    Footnote,
    Fonts,
    Styles,
    Nowhere,
}

#[derive(Clone, Copy, Default)]
struct Group {
    place: Place,
    style: Style,
    is_underlined: bool,
    is_hidden: bool,
    is_deleted: bool,
    /// How many characters stand in for each `\u`.
    stand_ins: usize,
    font: i32,
    paragraph_style: i32,
    level: Option<usize>,
}

#[derive(Default)]
struct Reader {
    group: Group,
    code_page: i32,
    default_font: i32,
    fonts: FxHashMap<i32, i32>,
    style_names: FxHashMap<i32, String>,
    /// Bytes and UTF-16 units that wait for the rest of their character.
    bytes: Vec<u8>,
    units: Vec<u16>,
    to_skip: usize,
    held: usize,
    open: Paragraph,
    done: Vec<Paragraph>,
    footnote: Paragraph,
    /// What the last text was left out as, so that a run of it counts once.
    leaving: Option<&'static str>,
    asides: Asides,
    left: Left,
}

fn encoding(code_page: i32) -> &'static Encoding {
    let named =
        [(932, "shift_jis"), (936, "gbk"), (949, "euc-kr"), (950, "big5"), (10000, "macintosh"), (65001, "utf-8")];
    let label = named.iter().find(|it| it.0 == code_page).map_or(format!("windows-{code_page}"), |it| it.1.into());
    Encoding::for_label(label.as_bytes()).unwrap_or(WINDOWS_1252)
}

impl Reader {
    fn text(&mut self, text: &str) {
        let runs = self.open.runs.len();
        let style = Style { italic: self.group.style.italic || self.group.is_underlined, ..self.group.style };
        let left_as = [(self.group.is_hidden, "hidden passage"), (self.group.is_deleted, "tracked deletion")];
        let left_as = left_as.into_iter().find(|it| it.0).map(|it| it.1);
        match (self.group.place, left_as) {
            (Place::Styles, _) => self.style_names.entry(self.group.paragraph_style).or_default().push_str(text),
            (Place::Text | Place::Footnote, Some(noun)) => self.left.add(noun, usize::from(self.leaving != left_as)),
            (Place::Text, None) => inline::push(&mut self.open.runs, &text.replace('\u{2028}', "\n"), style),
            (Place::Footnote, None) => inline::push(&mut self.footnote.runs, text, style),
            _ => {}
        }
        self.leaving = left_as;
        self.held += 4 * text.len() + OVERHEAD * (self.open.runs.len() - runs);
    }

    fn flush(&mut self) {
        let (bytes, units) = (std::mem::take(&mut self.bytes), std::mem::take(&mut self.units));
        if !bytes.is_empty() || !units.is_empty() {
            let code_page = self.fonts.get(&self.group.font).copied().unwrap_or(self.code_page);
            // Some programs write UTF-8, though RTF has no such thing. Windows-1252 is seldom valid as that by chance.
            let code_page =
                if matches!(code_page, 0 | 1252) && str::from_utf8(&bytes).is_ok() { 65001 } else { code_page };
            self.text(&(String::from_utf16_lossy(&units) + &encoding(code_page).decode_without_bom_handling(&bytes).0));
        }
    }

    fn byte(&mut self, byte: u8) {
        match self.to_skip {
            0 if self.group.place == Place::Nowhere => {}
            0 => self.bytes.push(byte),
            _ => self.to_skip -= 1,
        }
    }

    /// Goes back to the group around the one that ends.
    fn leave(&mut self, outer: Group) {
        self.group = outer;
        if outer.place == Place::Text && !self.footnote.runs.is_empty() {
            let mark = self.asides.add(footnote(&[std::mem::take(&mut self.footnote)]));
            self.text(&mark);
        }
    }

    fn end_paragraph(&mut self) {
        if self.group.place == Place::Footnote {
            self.text(" ");
        }
        if self.group.place == Place::Text && !self.group.is_deleted {
            let name = self.style_names.get(&self.group.paragraph_style).map(|it| it.trim().to_lowercase());
            let named = name.and_then(|it| it.strip_prefix("heading ")?.split([';', ',']).next()?.parse().ok());
            let level = self.group.level.or(named).filter(|level| (1..=9).contains(level));
            self.held += OVERHEAD;
            self.done.push(Paragraph { level, ..std::mem::take(&mut self.open) });
        }
    }

    fn control(&mut self, word: &str, number: Option<i32>) {
        if word == "u" {
            if !self.bytes.is_empty() {
                self.flush();
            }
            self.units.push(number.unwrap_or(0) as u16);
            return self.to_skip = self.group.stand_ins;
        } else if word == "uc" {
            return self.group.stand_ins = number.unwrap_or(1).clamp(0, 10) as usize;
        }
        self.flush();
        let (is_on, value, group) = (number != Some(0), number.unwrap_or(0), &mut self.group);
        match word {
            _ if self.to_skip > 0 && CHARACTERS.iter().any(|it| it.0 == word) => self.to_skip -= 1,
            "footnote" => group.place = Place::Footnote,
            _ if let Some((_, noun)) = LEFT_OUT.iter().find(|it| it.0.split(' ').any(|own| own == word)) => {
                group.place = Place::Nowhere;
                self.left.add(noun, 1);
            }
            "shp" => group.place = Place::Nowhere,
            _ if group.place == Place::Nowhere => {}
            "*" => group.place = Place::Nowhere,
            "fonttbl" => group.place = Place::Fonts,
            "stylesheet" => group.place = Place::Styles,
            "ansicpg" => self.code_page = value,
            "mac" => self.code_page = 10000,
            "deff" => (self.default_font, group.font) = (value, value),
            "f" => group.font = value,
            "fcharset" => {
                self.fonts.extend(CHARACTER_SETS.iter().find(|it| it.0 == value).map(|it| (group.font, it.1)))
            }
            "i" => group.style.italic = is_on,
            "ul" | "ulw" | "uld" | "uldb" => group.is_underlined = is_on,
            "ulnone" => group.is_underlined = false,
            "strike" | "striked" => group.style.struck = is_on,
            "b" => group.style.bold = is_on,
            "v" => group.is_hidden = is_on,
            "deleted" => group.is_deleted = is_on,
            "plain" => {
                (group.style, group.is_underlined, group.is_hidden, group.is_deleted) = Default::default();
                group.font = self.default_font;
            }
            "pard" => (group.paragraph_style, group.level) = (0, None),
            "s" => group.paragraph_style = value,
            "outlinelevel" => group.level = usize::try_from(value).ok().map(|level| level + 1),
            "pagebb" if group.place == Place::Text => self.open.starts_page = true,
            "par" | "row" => self.end_paragraph(),
            "page" | "sect" => {
                if !self.open.is_blank() {
                    self.end_paragraph();
                }
                self.open.starts_page = true;
            }
            _ if NOT_TEXT.split(' ').any(|it| it == word) => group.place = Place::Nowhere,
            _ => {
                for it in CHARACTERS.iter().filter(|it| it.0 == word) {
                    self.text(it.1);
                }
            }
        }
    }

    /// Takes what follows a backslash, and gives what is left.
    fn escape<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let ascii = |bytes: &'a [u8]| std::str::from_utf8(bytes).unwrap_or_default();
        match rest {
            [b'\'', _, _, ..] => {
                if let Ok(byte) = u8::from_str_radix(ascii(&rest[1..3]), 16) {
                    self.byte(byte);
                }
            }
            [byte @ (b'\\' | b'{' | b'}'), ..] => self.byte(*byte),
            [b'\n' | b'\r', ..] => self.control("par", None),
            [first, ..] if first.is_ascii_alphabetic() => {
                let (word, after) = rest.split_at(rest.iter().take_while(|it| it.is_ascii_alphabetic()).count());
                let sign = usize::from(matches!(after, [b'-', b'0'..=b'9', ..]));
                let (digits, after) =
                    after.split_at(sign + after[sign..].iter().take_while(|it| it.is_ascii_digit()).count());
                let (number, after) = (ascii(digits).parse().ok(), after.strip_prefix(b" ").unwrap_or(after));
                self.control(ascii(word), number);
                let binary = if word == b"bin" { number.unwrap_or(0).max(0) as usize } else { 0 };
                return after.get(binary..).unwrap_or_default();
            }
            [_, ..] => self.control(ascii(&rest[..1]), None),
            [] => {}
        }
        rest.get(if rest.starts_with(b"'") { 3 } else { 1 }..).unwrap_or_default()
    }
}

/// What hangs from its text, and what is left out, is added to `document`.
pub fn paragraphs(bytes: &[u8], document: &mut Document) -> Result<Vec<Paragraph>> {
    let group = Group { stand_ins: 1, ..Group::default() };
    let (left, asides) = (document.left.clone(), std::mem::take(&mut document.asides));
    let (mut reader, mut outer, mut rest) = (Reader { group, left, asides, ..Reader::default() }, Vec::new(), bytes);
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        ensure!(reader.held + 4 * reader.bytes.len() <= MOST_HELD, "it has more text than one book can hold. Split it");
        match byte {
            b'{' | b'}' => {
                reader.flush();
                reader.to_skip = 0;
                match (byte, outer.len()) {
                    (b'{', _) => outer.push(reader.group),
                    (_, 0 | 1) => {
                        reader.end_paragraph();
                        (document.left, document.asides) = (reader.left, reader.asides);
                        return Ok(reader.done);
                    }
                    _ => reader.leave(outer.pop().unwrap_or(group)),
                }
                ensure!(outer.len() <= DEEPEST, "it is damaged RTF, nested over {DEEPEST} deep. Save it again");
            }
            b'\\' => rest = reader.escape(rest),
            b'\n' | b'\r' | 0 => {}
            _ => reader.byte(byte),
        }
    }
    anyhow::bail!("it is damaged RTF, which ends too soon. Copy or save it again")
}

pub fn read(bytes: &[u8]) -> Result<Document> {
    let mut document = Document::default();
    document.blocks = blocks_of(&paragraphs(bytes, &mut document)?);
    Ok(document)
}
