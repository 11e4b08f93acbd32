//! Writing a Word file in standard manuscript format, with any remarks as comments.

use anyhow::Result;

use super::{BACK_MATTER, BYLINE, FRONT_MATTER, FURNITURE, LINE, ORIGIN, QUOTATION, QUOTED_LINE, UNDERSCORED};
use crate::formats::archive::pack;
use crate::formats::edition::{Edition, FOOTNOTE_MARK, Kind, Piece, Remark, Zone};
use crate::formats::inline::{self, Run};
use crate::formats::xml::escaped;
use crate::manuscript::grouped;

const PROLOGUE: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const CENTRED: &str = r#"<w:ind w:firstLine="0"/><w:jc w:val="center"/>"#;
const RAISED: &str = r#"<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>"#;
const SINGLE: &str = r#"<w:spacing w:line="240" w:lineRule="auto"/><w:ind w:firstLine="0"/>"#;

fn part(root: &str, inner: &str) -> String {
    let spaces = format!(
        r#"xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships""#
    );
    format!("{PROLOGUE}<w:{root} {spaces}>{inner}</w:{root}>")
}

fn id(style: &str) -> String {
    crate::manuscript::capitalise(&style.replace(' ', ""))
}

fn styles(edition: &Edition) -> String {
    let own_page = |level: usize| {
        let down = if edition.is_novel() {
            r#"<w:pageBreakBefore/><w:spacing w:before="2880" w:after="480"/>"#
        } else {
            r#"<w:spacing w:before="480"/>"#
        };
        format!(r#"<w:keepNext/>{down}{CENTRED}<w:outlineLvl w:val="{level}"/>"#)
    };
    let section = |level: usize| format!(r#"<w:keepNext/>{CENTRED}<w:outlineLvl w:val="{level}"/>"#);
    let all = [
        ("heading 1", own_page(0)),
        ("heading 2", if edition.has_parts() { own_page(1) } else { section(1) }),
        ("heading 3", section(2)),
        ("Title", format!(r#"<w:spacing w:before="3600"/>{CENTRED}"#)),
        ("Scene Break", CENTRED.into()),
        ("header", format!(r#"{SINGLE}<w:jc w:val="right"/>"#)),
        ("annotation text", SINGLE.into()),
        (BYLINE, CENTRED.into()),
        (FURNITURE, format!(r#"<w:tabs><w:tab w:val="right" w:pos="9360"/></w:tabs>{SINGLE}"#)),
        (FRONT_MATTER, String::new()),
        (BACK_MATTER, String::new()),
        (QUOTATION, r#"<w:ind w:left="720" w:right="720" w:firstLine="0"/>"#.into()),
        (LINE, r#"<w:ind w:left="1080" w:hanging="360"/>"#.into()),
        (QUOTED_LINE, r#"<w:ind w:left="1080" w:right="720" w:hanging="360"/>"#.into()),
        ("footnote text", SINGLE.into()),
    ];
    let style = |(name, layout): (&str, String)| {
        let id = id(name);
        format!(
            r#"<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/><w:qFormat/><w:pPr>{layout}</w:pPr></w:style>"#
        )
    };
    let (font, language, italic) = ("Times New Roman", escaped(&edition.imprint.language), id(UNDERSCORED));
    let base = [
        format!(r#"<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="{font}" w:hAnsi="{font}" w:cs="{font}"/>"#),
        format!(r#"<w:color w:val="000000"/><w:sz w:val="24"/><w:lang w:val="{language}"/></w:rPr></w:rPrDefault></w:docDefaults>"#),
        r#"<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr>"#.into(),
        r#"<w:spacing w:before="0" w:after="0" w:line="480" w:lineRule="auto"/><w:ind w:firstLine="720"/></w:pPr></w:style>"#.into(),
        format!(r#"<w:style w:type="character" w:styleId="{italic}"><w:name w:val="{UNDERSCORED}"/><w:rPr><w:i/></w:rPr></w:style>"#),
    ];
    part("styles", &(base.concat() + &all.map(style).concat()))
}

fn run(run: &Run) -> String {
    let named = format!(r#"<w:rStyle w:val="{}"/>"#, id(UNDERSCORED));
    let marks = [(run.style.underscored, named.as_str()), (run.style.bold, "<w:b/>"), (run.style.italic, "<w:i/>")];
    let marks: String = marks.iter().filter(|it| it.0).map(|it| it.1).collect();
    let marks = if marks.is_empty() { marks } else { format!("<w:rPr>{marks}</w:rPr>") };
    format!(r#"<w:r>{marks}<w:t xml:space="preserve">{}</w:t></w:r>"#, escaped(&run.text))
}

fn words(text: &str) -> String {
    run(&Run { text: text.into(), ..Run::default() })
}

fn paragraph(style: &str, layout: &str, runs: &str) -> String {
    format!(r#"<w:p><w:pPr><w:pStyle w:val="{}"/>{layout}</w:pPr>{runs}</w:p>"#, id(style))
}

/// Its runs, with the start and end of each comment that is anchored in it.
fn remarked(piece: &Piece, text: &str, remarks: &[Remark]) -> String {
    let (own, mut footnotes) = (remarks.iter().enumerate(), piece.footnotes.iter());
    let range = |it: &Remark| match piece.kind {
        Kind::Prose => (it.span.start as usize).min(text.len().saturating_sub(2))..it.span.end as usize,
        _ => 0..text.len(),
    };
    let own = own.filter(|(_, it)| Some(it.span.paragraph) == piece.paragraph).map(|(id, it)| (id, range(it)));
    let (runs, mut xml) = (inline::runs(text, &own.collect::<Vec<_>>()), String::new());
    for (at, own) in runs.iter().enumerate() {
        let edges = |other: usize| {
            own.within.iter().filter(|id| runs.get(other).is_none_or(|it| !it.within.contains(id))).collect::<Vec<_>>()
        };
        xml.extend(edges(at.wrapping_sub(1)).iter().map(|id| format!(r#"<w:commentRangeStart w:id="{id}"/>"#)));
        for (at, words) in own.text.split(FOOTNOTE_MARK).enumerate() {
            if at > 0
                && let Some(footnote) = footnotes.next()
            {
                xml += &format!(r#"<w:r>{RAISED}<w:footnoteReference w:id="{}"/></w:r>"#, footnote + 1);
            }
            xml += &run(&Run { text: words.into(), ..own.clone() });
        }
        xml.extend(
            edges(at + 1)
                .iter()
                .map(|id| format!(r#"<w:commentRangeEnd w:id="{id}"/><w:r><w:commentReference w:id="{id}"/></w:r>"#)),
        );
    }
    xml
}

fn title_page(edition: &Edition) -> String {
    let (imprint, step) = (
        &edition.imprint,
        [(40_000, 1000), (17_500, 500), (0, 100)].into_iter().find(|it| edition.words >= it.0).map_or(100, |it| it.1),
    );
    let count = format!("about {} {}s", grouped(((edition.words + step / 2) / step).max(1) * step), edition.unit);
    let first = paragraph(FURNITURE, "", &format!("{}<w:r><w:tab/></w:r>{}", words(&imprint.author), words(&count)));
    let contact: String = imprint.contact.iter().map(|line| paragraph(FURNITURE, "", &words(line))).collect();
    let byline =
        Some(&imprint.author).filter(|it| !it.is_empty()).map(|it| paragraph(BYLINE, "", &words(&format!("by {it}"))));
    [first, contact, paragraph("Title", "", &words(&imprint.title)), byline.unwrap_or_default()].concat()
}

fn body(edition: &Edition, remarks: &[Remark]) -> String {
    let (mut xml, depth, mut zone) = (title_page(edition), usize::from(edition.has_parts()), None);
    let end = paragraph(FURNITURE, r#"<w:spacing w:before="480"/><w:jc w:val="center"/>"#, &words("END"));
    for piece in &edition.pieces {
        let is_first = zone.replace(piece.zone) != Some(piece.zone);
        xml += if is_first && piece.zone == Zone::Back { &end } else { "" };
        let style = match (piece.zone, piece.kind) {
            (Zone::Front, _) => FRONT_MATTER,
            (Zone::Back, _) => BACK_MATTER,
            (_, Kind::Part) => "heading 1",
            (_, Kind::Chapter) => ["heading 1", "heading 2"][depth],
            (_, Kind::Section) => ["heading 2", "heading 3"][depth],
            (_, Kind::Break) => "Scene Break",
            (_, Kind::Prose) if piece.is_line && piece.is_quoted => QUOTED_LINE,
            (_, Kind::Prose) if piece.is_line => LINE,
            (_, Kind::Prose) if piece.is_quoted => QUOTATION,
            (_, Kind::Prose) => "Normal",
        };
        let is_matter = piece.zone != Zone::Story;
        let layout = [
            (is_matter && is_first || piece.starts_page, "<w:pageBreakBefore/>"),
            (piece.is_line && !piece.is_stacked, r#"<w:spacing w:before="240"/>"#),
            (is_matter && piece.kind != Kind::Prose, CENTRED),
        ];
        let layout: String = layout.iter().filter(|it| it.0).map(|it| it.1).collect();
        let text = if piece.kind == Kind::Break { "#" } else { &piece.text };
        xml += &paragraph(style, &layout, &remarked(piece, text, remarks));
    }
    xml += if zone == Some(Zone::Back) { "" } else { &end };
    let page = r#"<w:pgSz w:w="12240" w:h="15840"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/>"#;
    // A novel's title page is not counted.
    let first = usize::from(!edition.is_novel());
    let section = format!(
        r#"<w:headerReference w:type="default" r:id="header"/>{page}<w:pgNumType w:start="{first}"/><w:titlePg/>"#
    );
    part("document", &format!("<w:body>{xml}<w:sectPr>{section}</w:sectPr></w:body>"))
}

/// "Voss / The Light / 12".
fn header(edition: &Edition) -> String {
    let mut title: Vec<&str> =
        edition.imprint.title.split(':').next().unwrap_or_default().split_whitespace().take(5).collect();
    while title.len() > 1 && title.pop_if(|word| word.len() < 4 && word.starts_with(char::is_lowercase)).is_some() {}
    let parts = edition.imprint.author.split_whitespace().last().map(String::from).into_iter().chain([title.join(" ")]);
    let text: String = parts.map(|it| it + " / ").collect();
    part(
        "hdr",
        &paragraph(
            "header",
            "",
            &format!(r#"{}<w:fldSimple w:instr="PAGE">{}</w:fldSimple>"#, words(&text), words("1")),
        ),
    )
}

fn footnotes(edition: &Edition) -> String {
    let mut xml = String::new();
    for (id, kind) in [(-1, "separator"), (0, "continuationSeparator")] {
        xml += &format!(r#"<w:footnote w:type="{kind}" w:id="{id}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>"#);
    }
    for (text, id) in edition.footnotes.iter().zip(1..) {
        let runs: String = inline::runs(text, &[]).iter().map(run).collect();
        let own = paragraph("footnote text", "", &format!("<w:r>{RAISED}<w:footnoteRef/></w:r>{}{runs}", words(" ")));
        xml += &format!(r#"<w:footnote w:id="{id}">{own}</w:footnote>"#);
    }
    part("footnotes", &xml)
}

fn relationships<'a>(all: impl IntoIterator<Item = (&'a str, String, String)>) -> String {
    let one = |(id, kind, target)| format!(r#"<Relationship Id="{id}" Type="{SCHEMAS}/{kind}" Target="{target}"/>"#);
    let all: String = all.into_iter().map(one).collect();
    format!(r#"{PROLOGUE}<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{all}</Relationships>"#)
}

pub fn write(edition: &Edition, remarks: &[Remark], origin: Option<&str>) -> Result<Vec<u8>> {
    let comment = |(id, remark): (usize, &Remark)| {
        let lines: String = remark.lines.iter().map(|line| paragraph("annotation text", "", &words(line))).collect();
        format!(r#"<w:comment w:id="{id}" w:author="throughline" w:initials="TL">{lines}</w:comment>"#)
    };
    let mode = r#"<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#;
    let mut parts =
        vec![("styles", styles(edition)), ("header", header(edition)), ("settings", part("settings", mode))];
    if !remarks.is_empty() {
        parts.push(("comments", part("comments", &remarks.iter().enumerate().map(comment).collect::<String>())));
    }
    if !edition.footnotes.is_empty() {
        parts.push(("footnotes", footnotes(edition)));
    }
    let (office, media) = ("officeDocument/2006/relationships", "application/vnd.openxmlformats");
    let typed = |name: &str, kind: &str| {
        format!(
            r#"<Override PartName="/word/{name}.xml" ContentType="{media}-officedocument.wordprocessingml.{kind}+xml"/>"#
        )
    };
    let types = [
        format!(
            r#"{PROLOGUE}<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>"#
        ),
        format!(r#"<Default Extension="rels" ContentType="{media}-package.relationships+xml"/>"#),
        format!(r#"<Override PartName="/docProps/core.xml" ContentType="{media}-package.core-properties+xml"/>"#),
        format!(
            r#"<Override PartName="/docProps/custom.xml" ContentType="{media}-officedocument.custom-properties+xml"/>"#
        ),
        typed("document", "document.main"),
        parts.iter().map(|(name, _)| typed(name, name)).collect::<String>() + "</Types>",
    ];
    let [title, author] = [&edition.imprint.title, &edition.imprint.author].map(|it| escaped(it));
    let spaces = format!(
        r#"xmlns:cp="{SCHEMAS}/package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/""#
    );
    let core = format!(
        "{PROLOGUE}<cp:coreProperties {spaces}><dc:title>{title}</dc:title><dc:creator>{author}</dc:creator></cp:coreProperties>"
    );
    let spaces = format!(
        r#"xmlns="{SCHEMAS}/officeDocument/2006/custom-properties" xmlns:vt="{SCHEMAS}/officeDocument/2006/docPropsVTypes""#
    );
    let (kind, origin) = (r#"fmtid="{D5CDD505-2E9C-101B-9397-08002B2CF9AE}" pid="2""#, origin.unwrap_or("none"));
    let custom = format!(
        r#"{PROLOGUE}<Properties {spaces}><property {kind} name="{ORIGIN}"><vt:lpwstr>{origin}</vt:lpwstr></property></Properties>"#
    );
    let top = [
        ("custom", format!("{office}/custom-properties"), "docProps/custom.xml".into()),
        ("document", format!("{office}/officeDocument"), "word/document.xml".into()),
        ("core", "package/2006/relationships/metadata/core-properties".into(), "docProps/core.xml".into()),
    ];
    let mut entries = vec![
        ("[Content_Types].xml".into(), types.concat()),
        ("_rels/.rels".into(), relationships(top)),
        ("docProps/core.xml".into(), core),
        ("docProps/custom.xml".into(), custom),
        ("word/document.xml".into(), body(edition, remarks)),
        (
            "word/_rels/document.xml.rels".into(),
            relationships(parts.iter().map(|(name, _)| (*name, format!("{office}/{name}"), format!("{name}.xml")))),
        ),
    ];
    entries.extend(parts.into_iter().map(|(name, xml)| (format!("word/{name}.xml"), xml)));
    pack(&entries)
}
