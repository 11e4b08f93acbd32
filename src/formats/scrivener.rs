//! Reading a Scrivener project, of version 2 or 3. In its draft, a folder of texts is a chapter and one of folders a part.

use anyhow::{Context, Result, anyhow};

use super::bundle::{Bundle, folder_for, note};
use super::document::{Aside, Block, CHAPTER, Document, Paragraph, SECTION, Sheet, blocks_of, part_heading};
use super::inline::without_marks;
use super::rtf;
use super::xml::Element;
use crate::ledger::EntryKind;
use crate::manuscript::{HeadingKind, as_markdown, heading_kind, one_line, prose_of};

struct Binder<'a> {
    bundle: &'a Bundle,
    document: Document,
    parts: usize,
    /// The advice in the template sheets, which a sheet that is half filled in still has.
    advice: Vec<String>,
}

fn children(item: &Element) -> impl Iterator<Item = &Element> {
    item.each("Children").flat_map(|it| it.each("BinderItem"))
}

fn is_text(item: &&Element) -> bool {
    matches!(item.get("Type"), "Text" | "Folder")
}

/// Scrivener's own marks for styles, headings and pictures: `<$Scr_Ps::0>`, `<!$Scr_H::1>`, `{$SCRImageLink…}`.
fn strip_marks(text: &mut String, document: &mut Document) {
    for (opening, closing) in [("<$Scr", '>'), ("<!$Scr", '>'), ("{$SCRImageLink", '}')] {
        while let Some((start, length)) =
            text.find(opening).and_then(|start| Some((start, text[start..].find(closing)?)))
        {
            text.replace_range(start..=start + length, "");
            document.left.add("picture", usize::from(closing == '}'));
        }
    }
}

/// An annotation or a footnote that has been opened, and its words so far.
struct Opened {
    is_footnote: bool,
    words: String,
}

/// Inline annotations and footnotes are written into the text, as `{\Scrv_annot … \end_Scrv_annot}`. So is prose whose
/// formatting is to be preserved, as `{\Scrv_ps=…\end_Scrv_ps}`.
fn take_notes(paragraph: &mut Paragraph, opened: &mut Option<Opened>, document: &mut Document) {
    for run in &mut paragraph.runs {
        let whole = std::mem::take(&mut run.text).replace("{\\Scrv_ps=", "").replace("\\end_Scrv_ps}", "");
        let mut rest = whole.as_str();
        while !rest.is_empty() {
            let (before, after) = rest.split_once(if opened.is_some() { "\\end_Scrv_" } else { "{\\Scrv_" }).unzip();
            opened.as_mut().map_or(&mut run.text, |it| &mut it.words).push_str(before.unwrap_or(rest));
            let Some(after) = after else { break };
            rest = after;
            match opened.take() {
                None => *opened = Some(Opened { is_footnote: after.starts_with("fn"), words: String::new() }),
                Some(Opened { is_footnote, words }) => {
                    let words = words.split_once("\\text=").or(words.split_once('=')).map_or(&*words, |it| it.1).trim();
                    let aside = if is_footnote {
                        Aside::Footnote(as_markdown(&one_line(words)))
                    } else {
                        Aside::Comment(words.into())
                    };
                    run.text += &document.asides.add(aside);
                    rest = after.split_once('}').map_or("", |it| it.1);
                }
            }
        }
        strip_marks(&mut run.text, document);
    }
    if let Some(opened) = opened {
        opened.words.push(' ');
    }
}

impl Binder<'_> {
    /// `name` is the file's in version 3, and `suffix` what follows the id in version 2.
    fn path(item: &Element, name: &str, suffix: &str) -> String {
        match item.get("UUID") {
            uuid if uuid.is_empty() || !item.get("ID").is_empty() => format!("Files/Docs/{}{suffix}", item.get("ID")),
            uuid => format!("Files/Data/{uuid}/{name}"),
        }
    }

    fn rich_text(&mut self, path: &str, bytes: &[u8]) -> Result<Vec<Block>> {
        let mut paragraphs = rtf::paragraphs(bytes, &mut self.document).with_context(|| format!("its file {path}"))?;
        let mut opened = None;
        for paragraph in &mut paragraphs {
            take_notes(paragraph, &mut opened, &mut self.document);
            (paragraph.level, paragraph.starts_page) = (None, false);
        }
        let unclosed = opened.map(|it| Block::Comment(it.words));
        Ok(blocks_of(&paragraphs).into_iter().chain(unclosed).collect())
    }

    fn file(&mut self, item: &Element, name: &str, suffix: &str) -> Result<Vec<Block>> {
        let path = Binder::path(item, name, suffix);
        let Some(bytes) = self.bundle.bytes(&path)?.filter(|it| !it.is_empty()) else { return Ok(Vec::new()) };
        self.rich_text(&path, &bytes)
    }

    /// An item's text, and after it the comments and footnotes of its margin.
    fn text(&mut self, item: &Element) -> Result<Vec<Block>> {
        let (mut blocks, path) =
            (self.file(item, "content.rtf", ".rtf")?, Binder::path(item, "content.comments", ".comments"));
        for comment in self.bundle.xml(&path).unwrap_or_default().all("Comment") {
            let noun = if comment.get("Footnote") == "Yes" { "footnote" } else { "comment" };
            match self.rich_text(&path, comment.inner_text().trim().as_bytes()) {
                Ok(own) => blocks.push(Block::Comment(format!("{noun}: {}", lines(&own).join(" ")))),
                Err(_) => self.document.left.add(noun, 1),
            }
        }
        Ok(blocks)
    }

    /// Its synopsis and its notes, as comments.
    fn cards(&mut self, item: &Element) -> Result<Vec<Block>> {
        let notes = lines(&self.file(item, "notes.rtf", "_notes.rtf")?).join(" ");
        let cards =
            [("synopsis", self.synopsis(item)?), ("notes", notes)].into_iter().filter(|it| !it.1.trim().is_empty());
        Ok(cards.map(|(label, text)| Block::Comment(format!("{label}: {text}"))).collect())
    }

    /// Keeps an item that is no part of the book as a note, if it has any words.
    fn add_sheet(&mut self, item: &Element, folder: &str, must_exist: bool) -> Result<Vec<String>> {
        let (title, synopsis, mut blocks) = (item.text_at("Title"), one_line(&self.synopsis(item)?), self.text(item)?);
        blocks.extend(self.file(item, "notes.rtf", "_notes.rtf")?);
        blocks.splice(..0, (!synopsis.is_empty()).then(|| Block::Prose(as_markdown(&synopsis))));
        let is_advice =
            |block: &mut Block| lines(std::slice::from_ref(block)).iter().any(|it| self.advice.contains(it));
        self.document.left.add("template hint", blocks.extract_if(.., is_advice).count());
        // A label in bold is taken for a heading, and must not outrank the sheet's own.
        for block in &mut blocks {
            if let Block::Heading(level, _) = block {
                *level = 2;
            }
        }
        let words = lines(&blocks);
        if must_exist || !blocks.is_empty() {
            self.document.sheets.push(Sheet::new(folder, &title, blocks, &self.document.asides));
        }
        Ok(words)
    }

    fn synopsis(&self, item: &Element) -> Result<String> {
        Ok(self.bundle.text(&Binder::path(item, "synopsis.txt", "_synopsis.txt"))?.unwrap_or_default())
    }

    fn draft(&mut self, item: &Element, is_scene: bool, knows_compile: bool) -> Result<()> {
        let (title, is_folder) = (item.text_at("Title"), item.get("Type") == "Folder");
        let is_in = !knows_compile || item.text_at("MetaData/IncludeInCompile") == "Yes";
        if !is_in {
            self.add_sheet(item, "Not compiled", false)?;
            if children(item).next().is_none() {
                return Ok(());
            }
        }
        let (mut text, cards) = if is_in { (self.text(item)?, self.cards(item)?) } else { Default::default() };
        // Headings within a text are its sections, whatever they look like.
        for block in &mut text {
            if let Block::Heading(level, _) = block {
                *level = SECTION;
            }
        }
        let is_numbered = |it: &Element| matches!(heading_kind(&it.text_at("Title")), HeadingKind::Numbered(_));
        let holds_chapters = heading_kind(&title) == HeadingKind::Part
            || is_folder
                && !is_numbered(item)
                && children(item)
                    .any(|it| it.get("Type") == "Folder" || it.text_at("Title").to_lowercase().starts_with("chapter"));
        let is_part = !is_scene && holds_chapters;
        // Many authors type a chapter's heading at the top of its text as well.
        let typed = match text.first() {
            Some(Block::Prose(line) | Block::Heading(_, line)) if !is_scene && line.len() < 80 => {
                Some(without_marks(line))
            }
            _ => None,
        };
        let typed = typed.filter(|it| it.eq_ignore_ascii_case(&title) || it.to_lowercase().starts_with("chapter "));
        text.drain(..typed.iter().len());
        self.parts += usize::from(is_part);
        let is_retitled = typed.as_ref().is_some_and(|typed| !typed.to_lowercase().contains(&title.to_lowercase()));
        let cards = is_retitled.then(|| Block::Comment(title.clone())).into_iter().chain(cards);
        let cards: Vec<Block> = cards.collect();
        let title = typed.or(Some(title).filter(|it| !it.is_empty() || is_scene)).unwrap_or("Untitled".into());
        self.document.blocks.push(if is_scene {
            Block::Break(title)
        } else if is_part {
            part_heading(&title, self.parts)
        } else {
            Block::Heading(CHAPTER, title)
        });
        self.document.blocks.extend(cards.into_iter().chain(text));
        self.document.left.add("picture or PDF", children(item).filter(|it| !is_text(it)).count());
        children(item).filter(is_text).try_for_each(|child| self.draft(child, !is_part, knows_compile))
    }

    /// A sheet is of the kind that its icon, or the nearest folder's title or icon, names.
    fn sheets(&mut self, item: &Element, kind: Option<EntryKind>, folder: &str) -> Result<()> {
        let (title, is_folder) = (item.text_at("Title"), item.get("Type").ends_with("Folder"));
        let signs =
            format!("{} {}", if is_folder { &title } else { "" }, item.text_at("MetaData/IconFileName")).to_lowercase();
        let has = |words: &[&str]| {
            signs.split(|c: char| !c.is_alphabetic()).any(|it| words.contains(&it.trim_end_matches('s')))
        };
        let own = has(&["character", "cast", "people"]).then_some(EntryKind::Character);
        let kind = own.or(has(&["place", "location", "setting"]).then_some(EntryKind::Place)).or(kind);
        if is_text(&item) || is_folder {
            let kind = kind.filter(|_| !is_folder);
            let own_folder = if let Some(kind) = kind { folder_for(kind) } else { folder };
            let lines = self.add_sheet(item, own_folder, kind.is_some())?;
            let lines: Vec<&str> =
                lines.iter().map(|it| it.trim()).filter(|it| **it != title && !it.ends_with(':')).collect();
            self.document.notes.extend(kind.map(|kind| note(kind, &[&title], &lines.join(" · "))));
        } else {
            self.document.left.name("picture or PDF", &title);
        }
        children(item).try_for_each(|child| self.sheets(child, kind, if is_folder { &title } else { folder }))
    }
}

fn lines(blocks: &[Block]) -> Vec<String> {
    let line = |it: &Block| {
        if let Block::Prose(text) | Block::Heading(_, text) = it { Some(without_marks(&prose_of(text))) } else { None }
    };
    blocks.iter().filter_map(line).collect()
}

/// `binder` is the name of its `.scrivx` file.
pub fn read(bundle: &Bundle, binder: &str) -> Result<Document> {
    let tree = bundle.xml(binder)?;
    let items: Vec<&Element> =
        tree.at("ScrivenerProject/Binder").into_iter().flat_map(|it| it.each("BinderItem")).collect();
    let draft = items.iter().find(|it| it.get("Type") == "DraftFolder");
    let draft =
        draft.ok_or_else(|| anyhow!("its binder {binder} has no draft folder. Open and save it in Scrivener"))?;
    let templates =
        ["TemplateFolderUUID", "TemplateFolderID"].map(|it| tree.text_at(&format!("ScrivenerProject/{it}")));
    let mut binder = Binder { bundle, document: Document::default(), parts: 0, advice: Vec::new() };
    let knows_compile = draft.all("IncludeInCompile").iter().any(|it| it.inner_text() == "Yes");
    let own: Vec<&Element> = children(draft).filter(is_text).collect();
    let is_front =
        |it: &&&Element| it.get("Type") == "Text" && heading_kind(&it.text_at("Title")) == HeadingKind::Matter;
    let (front, story) = own.split_at(own.iter().take_while(is_front).count().min(own.len().saturating_sub(1)));
    for item in front {
        binder.draft(item, true, knows_compile)?;
    }
    binder.document.blocks.push(Block::StoryStarts);
    for item in story {
        binder.draft(item, false, knows_compile)?;
    }
    let is_template = |it: &Element| {
        templates.iter().any(|id| !id.is_empty() && [it.get("UUID"), it.get("ID")].contains(&id.as_str()))
    };
    for sheet in items.iter().filter(|it| is_template(it)).flat_map(|it| it.all("BinderItem")) {
        let own = lines(&binder.text(sheet).unwrap_or_default());
        binder.advice.extend(own.into_iter().filter(|it| it.len() > 40));
        binder.document.left.name("template", &sheet.text_at("Title"));
    }
    for trashed in items.iter().filter(|it| it.get("Type") == "TrashFolder").flat_map(|it| it.all("BinderItem")) {
        binder.document.left.name("trashed document", &trashed.text_at("Title"));
    }
    binder.add_sheet(draft, "Research", false)?;
    let others = items.iter().filter(|it| !matches!(it.get("Type"), "DraftFolder" | "TrashFolder") && !is_template(it));
    for item in others.into_iter() {
        binder.sheets(item, None, "Research")?;
    }
    Ok(binder.document)
}
