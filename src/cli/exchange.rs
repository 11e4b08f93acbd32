//! `throughline import` and `export`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::output::{FINDINGS, Format, Halt, Output, Run, difference, safe, shown, tell, versioned};
use super::progress;
use crate::exchange;
use crate::exchange::export::{Export, Exported};
use crate::exchange::import::{Adjustments, Import, Row};
use crate::manuscript::grouped;
use crate::project::Error;

/// Bring in a manuscript or a revised copy of one, lore, a character card or a chat
#[derive(clap::Args)]
pub struct ImportArgs {
    /// Word, EPUB, RTF, Markdown, text, Scrivener, novelWriter, World Info, a card, NovelAI, AI Dungeon or a chat
    source: PathBuf,
    /// The project to create, or to add to
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// Show the split and, for a revised copy, what would change. Nothing is written
    #[arg(long)]
    dry_run: bool,
    /// Start a chapter at the paragraph that opens with these words
    #[arg(long, value_name = "WORDS")]
    split: Vec<String>,
    /// Join this row of the split to the one before it
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    join: Vec<usize>,
    /// Keep this row outside the chapters
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    matter: Vec<usize>,
    /// Make this row a chapter
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    chapter: Vec<usize>,
    /// Add the chapters after the project's, even if they look like a revised copy
    #[arg(long)]
    append: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for ImportArgs {
    const EXAMPLES: &[&str] = &[
        "import draft.docx --into my-novel --dry-run",
        "import draft.docx --into my-novel",
        "import lorebook.json --into tale",
    ];

    fn run(&self) -> Result<Output> {
        let [joins, as_matter, as_chapters] =
            [&self.join, &self.matter, &self.chapter].map(|it| it.iter().copied().collect());
        let adjustments = Adjustments { splits: self.split.clone(), joins, as_matter, as_chapters };
        let import = Import { source: self.source.clone(), adjustments, appends: self.append };
        let work = || if self.dry_run { import.preview(&self.into) } else { import.run(&self.into).map(|it| it.1) };
        let imported = progress::during("Importing", work)?;
        let (said, revised) = (imported.describe(!self.dry_run), imported.revised.as_deref().unwrap_or_default());
        if self.format == Format::Json {
            let split = imported.rows.iter().zip(1..).map(|(it, row)| SplitRow {
                row,
                role: it.role.key(),
                name: &it.name,
                words: it.words,
            });
            return versioned(&ImportResult {
                done: !self.dry_run,
                summary: said.join(" "),
                split: split.collect(),
                revised: revised.iter().map(|it| &it[0]).collect(),
                not_carried: &imported.left,
            });
        }
        let row = |(it, row): (&Row, usize)| {
            let opening =
                if self.dry_run && !it.opening.is_empty() { format!(" · {}…", it.opening) } else { String::new() };
            format!("{row:>4}  {:<8}{:>8}  {}{opening}\n", it.role.key(), grouped(it.words), safe(&it.name))
        };
        let mut text: String = said.iter().map(|line| safe(line) + "\n").collect();
        if !imported.rows.is_empty() && (self.dry_run || imported.revised.is_none()) {
            text += &format!(
                "\n Row  As         Words  Name\n{}\n",
                imported.rows.iter().zip(1..).map(row).collect::<String>()
            );
        }
        text.extend(revised.iter().map(|[file, old, new]| difference(file, old, new)));
        text += &match (self.dry_run, imported.rows.is_empty()) {
            (true, true) => "Nothing was written.\n".into(),
            (true, false) => "Nothing was written. --split, --join, --matter and --chapter adjust the split.\n".into(),
            (false, _) => format!("Open it with `throughline {}`.\n", shown(&self.into)),
        };
        Ok(text.into())
    }
}

/// Write out the book, its findings, its bible or its journal
#[derive(clap::Args)]
pub struct ExportArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// The default is by the file's extension
    #[arg(long = "as", value_name = "FORMAT", value_enum, ignore_case = true)]
    form: Option<exchange::export::Form>,
    /// For the title page, in place of `author` in throughline.toml
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// Of World Info: only the imported book of this name
    #[arg(long, value_name = "NAME")]
    book: Option<String>,
    /// Skip the reader's gate
    #[arg(long)]
    draft: bool,
    /// Of a played story: this branch, by its id from `play --tree`
    #[arg(long, value_name = "ID")]
    branch: Option<String>,
    /// Of a played story: leave out your moves
    #[arg(long)]
    no_moves: bool,
    /// Overwrite the file if it exists
    #[arg(long)]
    force: bool,
}

impl Run for ExportArgs {
    const EXAMPLES: &[&str] =
        &["export my-novel --to book.docx --draft", r#"export my-novel --to book.epub --author "A. Writer""#];

    fn run(&self) -> Result<Output> {
        let folder = exchange::locate(&self.path)?;
        let contents =
            Some(folder.read()?).filter(|it| !it.is_blank()).ok_or_else(|| Error::Empty(self.path.clone()))?;
        for warning in &contents.work().warnings {
            tell("warning", warning);
        }
        let order = Export {
            to: self.to.clone(),
            form: self.form,
            author: self.author.clone(),
            book: self.book.clone(),
            is_draft: self.draft,
            overwrites: self.force,
            branch: self.branch.clone(),
            omits_moves: self.no_moves,
        };
        Ok(match progress::during("Exporting", || order.run(&folder, &contents))? {
            Exported::Exists => bail!("{} already exists. Choose another name, or pass --force", self.to.display()),
            Exported::Done(done) => format!("{}\n", safe(&done)).into(),
            Exported::Refused(refusal) => {
                let advice = "`throughline review` scores them or waives them, `revise` works from a report, and --draft skips this gate";
                Output { code: Halt(FINDINGS, format!("{refusal} {advice}")).tell(), ..Output::default() }
            }
        })
    }
}

#[derive(Serialize)]
struct ImportResult<'a> {
    done: bool,
    summary: String,
    split: Vec<SplitRow<'a>>,
    revised: Vec<&'a String>,
    not_carried: &'a [String],
}

#[derive(Serialize)]
struct SplitRow<'a> {
    row: usize,
    role: &'a str,
    name: &'a str,
    words: usize,
}
