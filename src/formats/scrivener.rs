//! Reading a Scrivener project, of version 2 or 3. In its draft, a folder of texts is a chapter and one of folders a part.

use anyhow::{Context, Result, anyhow};

use super::bundle::{Bundle, note};
use super::document::{Block, CHAPTER, Document, Paragraph, blocks_of, part_heading};
use super::inline::without_marks;
use super::rtf;
use super::xml::Element;
use crate::ledger::EntryKind;
use crate::manuscript::{HeadingKind, heading_kind};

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

/// Scrivener's own marks for styles and headings: `<$Scr_Ps::0>`, `<!$Scr_H::1>`.
fn strip_marks(text: &mut String) {
    let starts = |text: &str| ["<$Scr", "<!$Scr"].iter().find_map(|it| text.find(it));
    while let Some((start, length)) = starts(text).and_then(|start| Some((start, text[start..].find('>')?))) {
        text.replace_range(start..=start + length, "");
    }
}

/// Inline annotations and footnotes are written into the text, as `{\Scrv_annot … \end_Scrv_annot}`.
fn strip_notes(paragraph: &mut Paragraph, is_inside: &mut bool) -> usize {
    let mut count = 0;
    for run in &mut paragraph.runs {
        let whole = std::mem::take(&mut run.text);
        let mut rest = whole.as_str();
        loop {
            let next = if *is_inside {
                rest.split_once("\\end_Scrv_").map(|it| ("", it.1.split_once('}').map_or("", |it| it.1)))
            } else {
                rest.split_once("{\\Scrv_")
            };
            let Some((kept, after)) = next else { break };
            run.text += kept;
            (*is_inside, rest, count) = (!*is_inside, after, count + usize::from(!*is_inside));
        }
        run.text += if *is_inside { "" } else { rest };
        strip_marks(&mut run.text);
    }
    count
}

impl Binder<'_> {
    /// `name` is the file's in version 3, and `suffix` what follows the id in version 2.
    fn path(item: &Element, name: &str, suffix: &str) -> String {
        match item.get("UUID") {
            uuid if uuid.is_empty() || !item.get("ID").is_empty() => format!("Files/Docs/{}{suffix}", item.get("ID")),
            uuid => format!("Files/Data/{uuid}/{name}"),
        }
    }

    fn text(&mut self, item: &Element) -> Result<Vec<Block>> {
        let (path, left) = (Binder::path(item, "content.rtf", ".rtf"), &mut self.document.left);
        let Some(bytes) = self.bundle.bytes(&path)?.filter(|it| !it.is_empty()) else { return Ok(Vec::new()) };
        let (mut paragraphs, mut is_inside) =
            (rtf::paragraphs(&bytes, left).with_context(|| format!("its file {path}"))?, false);
        for paragraph in &mut paragraphs {
            left.add("comment", strip_notes(paragraph, &mut is_inside));
            (paragraph.level, paragraph.starts_page) = (None, false);
        }
        let comments = self.bundle.xml(&Binder::path(item, "content.comments", ".comments")).unwrap_or_default();
        comments
            .all("Comment")
            .iter()
            .for_each(|it| left.add(if it.get("Footnote") == "Yes" { "footnote" } else { "comment" }, 1));
        Ok(blocks_of(&paragraphs))
    }

    fn lines(&mut self, item: &Element) -> Result<Vec<String>> {
        let line = |it: &Block| if let Block::Prose(text) = it { Some(without_marks(text)) } else { None };
        Ok(self.text(item)?.iter().filter_map(line).collect())
    }

    fn synopsis(&self, item: &Element) -> Result<String> {
        Ok(self.bundle.text(&Binder::path(item, "synopsis.txt", "_synopsis.txt"))?.unwrap_or_default())
    }

    fn draft(&mut self, item: &Element, is_scene: bool, knows_compile: bool) -> Result<()> {
        let (title, is_folder) = (item.text_at("Title"), item.get("Type") == "Folder");
        let is_in = !knows_compile || item.text_at("MetaData/IncludeInCompile") == "Yes";
        if !is_in && children(item).next().is_none() {
            self.document.left.add("uncompiled document", 1);
            return Ok(());
        }
        let (mut text, synopsis) = (if is_in { self.text(item)? } else { Vec::new() }, self.synopsis(item)?);
        self.document.left.add("synopsis card", usize::from(!synopsis.trim().is_empty()));
        let is_numbered = |it: &Element| matches!(heading_kind(&it.text_at("Title")), HeadingKind::Numbered(_));
        let holds_chapters = heading_kind(&title) == HeadingKind::Part
            || is_folder
                && !is_numbered(item)
                && children(item)
                    .any(|it| it.get("Type") == "Folder" || it.text_at("Title").to_lowercase().starts_with("chapter"));
        let is_part = !is_scene && holds_chapters;
        // Many authors type a chapter's heading at the top of its text as well.
        let typed = match text.first() {
            Some(Block::Prose(line)) if !is_scene && line.len() < 80 => Some(without_marks(line)),
            _ => None,
        };
        let typed = typed.filter(|it| it.eq_ignore_ascii_case(&title) || it.to_lowercase().starts_with("chapter "));
        text.drain(..typed.iter().len());
        self.parts += usize::from(is_part);
        let title = typed.or(Some(title).filter(|it| !it.is_empty() || is_scene)).unwrap_or("Untitled".into());
        self.document.blocks.push(match () {
            _ if is_scene => Block::Break(title),
            _ if is_part => part_heading(&title, self.parts),
            _ => Block::Heading(CHAPTER, title),
        });
        self.document.blocks.extend(text);
        children(item).filter(is_text).try_for_each(|child| self.draft(child, !is_part, knows_compile))
    }

    /// A sheet is of the kind that its icon, or the nearest folder's title or icon, names.
    fn sheets(&mut self, item: &Element, kind: Option<EntryKind>) -> Result<()> {
        let (title, is_folder) = (item.text_at("Title"), item.get("Type").ends_with("Folder"));
        let signs =
            format!("{} {}", if is_folder { &title } else { "" }, item.text_at("MetaData/IconFileName")).to_lowercase();
        let has = |words: &[&str]| {
            signs.split(|c: char| !c.is_alphabetic()).any(|it| words.contains(&it.trim_end_matches('s')))
        };
        let own = has(&["character", "cast", "people"]).then_some(EntryKind::Character);
        let kind = own.or(has(&["place", "location", "setting"]).then_some(EntryKind::Place)).or(kind);
        match kind.filter(|_| is_text(&item)) {
            _ if is_folder => {}
            Some(kind) => {
                let lines = [vec![self.synopsis(item)?], self.lines(item)?].concat();
                let lines = lines.iter().filter(|it| !self.advice.contains(it)).map(|it| it.trim());
                let lines = lines.filter(|it| !it.is_empty() && *it != title && !it.ends_with(':'));
                self.document.notes.push(note(kind, &[&title], &lines.collect::<Vec<_>>().join(" · ")));
            }
            None => self.document.left.add("other binder item", 1),
        }
        children(item).try_for_each(|child| self.sheets(child, kind))
    }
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
    front.iter().try_for_each(|item| binder.draft(item, true, knows_compile))?;
    binder.document.blocks.push(Block::StoryStarts);
    story.iter().try_for_each(|item| binder.draft(item, false, knows_compile))?;
    let is_template = |it: &Element| {
        templates.iter().any(|id| !id.is_empty() && [it.get("UUID"), it.get("ID")].contains(&id.as_str()))
    };
    for sheet in items.iter().filter(|it| is_template(it)).flat_map(|it| it.all("BinderItem")) {
        let lines = binder.lines(sheet).unwrap_or_default();
        binder.advice.extend(lines.into_iter().filter(|it| it.len() > 40));
    }
    let others = items.iter().filter(|it| !matches!(it.get("Type"), "DraftFolder" | "TrashFolder") && !is_template(it));
    others.into_iter().try_for_each(|item| binder.sheets(item, None))?;
    Ok(binder.document)
}
