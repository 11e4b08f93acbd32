//! A made-up story at two sizes: a cold check, the bible and the import of a revised copy.
//! `cargo bench --bench scale`.

mod cost;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use cost::Cost;

const WORDS_A_CHAPTER: usize = 600;
const FACTS_A_CHARACTER: usize = 20;
const SYLLABLES: [&str; 10] = ["ba", "dre", "ki", "lo", "mur", "ne", "pha", "ros", "tu", "vel"];
/// Nearly every sentence makes a claim, which is far denser than any novel. `@` and `#` are two characters.
const SENTENCES: [&str; 12] = [
    "@ crossed the yard and knocked twice at the door of the mill.",
    "“You are late, #,” said @.",
    "“I came as soon as the road was clear,” # said.",
    "@’s eyes were grey, and tired from the long watch.",
    "She picked up the brass lantern and gave it to #.",
    "The rain had not stopped for three days, and the river stood high against the bridge.",
    "@ was thirty years old.",
    "# rode from Harwick to Stonemouth on Monday.",
    "He sat down by the fire and thought of what @ had told him.",
    "The tower had seven windows.",
    "@ carried the silver knife in her coat.",
    "Nobody in the valley had seen so hard a winter.",
];

fn name(at: usize) -> String {
    let name = [at % 10, at / 10 % 10, at / 100].map(|it| SYLLABLES[it]).concat() + "n";
    name[..1].to_uppercase() + &name[1..]
}

/// The first character is in three paragraphs of ten. The record has facts for those in `recorded`.
fn write_book(
    folder: &Path,
    chapters: usize,
    cast: usize,
    recorded: Range<usize>,
    manifest: &str,
) -> anyhow::Result<()> {
    let mut random = fastrand::Rng::with_seed(recorded.start as u64);
    for it in ["chapters", "story"].iter() {
        fs::create_dir_all(folder.join(it))?;
    }
    for chapter in 1..=chapters {
        let (mut text, mut words) = (format!("# Chapter {chapter}\n"), 0);
        while words < WORDS_A_CHAPTER {
            let (one, other) = (if random.f32() < 0.3 { 0 } else { random.usize(..cast) }, random.usize(..cast));
            let sentences = [0; 3].map(|_| SENTENCES[random.usize(..SENTENCES.len())]).join(" ");
            words += sentences.split(' ').count();
            text += &format!("\n{}\n", sentences.replace('@', &name(one)).replace('#', &name(other)));
        }
        fs::write(folder.join(format!("chapters/{chapter}.md")), text)?;
    }
    let mut canon = String::new();
    for name in recorded.map(name) {
        canon += &format!("[[entity]]\nname = \"{name}\"\nkind = \"character\"\n");
        canon +=
            &format!("[[fact]]\nentity = \"{name}\"\nattribute = \"eye_color\"\nvalue = \"grey\"\nlocked = true\n");
        for fact in 1..FACTS_A_CHARACTER {
            let from = random.usize(..chapters);
            canon += &format!(
                "[[fact]]\nentity = \"{name}\"\nattribute = \"habit {fact}\"\nvalue = \"{from}\"\nfrom = {from}\n"
            );
        }
    }
    fs::write(folder.join("story/canon.toml"), canon)?;
    Ok(fs::write(folder.join("throughline.toml"), format!("format = 1\n{manifest}"))?)
}

fn command(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throughline"));
    command.current_dir(folder).args(args.split(' '));
    command
}

/// Sends the book out with a decision on each chapter's first paragraph. An editor then changes a word in one
/// paragraph of five, and adds a chapter after every tenth.
fn write_revised_copy(folder: &Path) -> anyhow::Result<()> {
    Cost::of(&mut command(folder, "export . --to ../copy.md --draft --force"), 1)?;
    let sent = fs::read_to_string(folder.join("../copy.md"))?;
    let (mut copy, mut decisions, mut chapters, mut is_first) = (String::new(), String::new(), 0, false);
    for (at, paragraph) in sent.split("\n\n").enumerate() {
        if std::mem::replace(&mut is_first, paragraph.starts_with('#')) && !is_first {
            decisions += &format!("[[intended]]\nrule = \"two-places\"\nquote = \"{paragraph}\"\n");
        }
        chapters += usize::from(is_first);
        if is_first && chapters % 10 == 0 {
            let words: Vec<String> = (0..WORDS_A_CHAPTER).map(|word| format!("new{chapters}word{word}")).collect();
            copy += &format!("# Interlude {chapters}\n\n{}.\n\n", words.join(" "));
        }
        copy += &(paragraph.replacen(" the ", " that ", usize::from(at % 5 == 0)) + "\n\n");
    }
    fs::write(folder.join("story/decisions.toml"), decisions)?;
    Ok(fs::write(folder.with_extension("md"), copy)?)
}

fn main() -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let at = |name: &str| scratch.path().join(name);
    write_book(&at("small"), 200, 100, 0..100, "")?;
    write_book(&at("large"), 2000, 1000, 0..1000, "")?;
    for book in 0..10 {
        let earlier: Vec<String> = (0..book).map(|it| format!("../{it}")).collect();
        write_book(
            &at(&book.to_string()),
            200,
            1000,
            book * 100..book * 100 + 100,
            &format!("earlier_books = {earlier:?}"),
        )?;
    }
    let small = Cost::of_check(&at("small"), 11)?;
    println!("120,000 words, 200 chapters, 100 characters, 2,000 facts\n  {small}");
    for (what, name) in [("Ten times as much, in one book", "large"), ("The same, as the tenth book of a series", "9")]
    {
        let cost = Cost::of_check(&at(name), 5)?;
        let (time, memory) = (cost.time / small.time, cost.memory / small.memory);
        println!("{what}\n  {cost}: {time:.1} times the time, {memory:.1} times the memory");
    }
    for name in ["small", "large"] {
        write_revised_copy(&at(name))?;
    }
    for args in [
        "bible .",
        "bible . state Bababan",
        "bible . facts",
        "bible . log",
        "bible . review",
        "import ../SIZE.md --into .",
    ] {
        // A second import would find nothing to do.
        let runs = if args.starts_with("import") { 1 } else { 3 };
        let cost = |size: &str| Cost::of(&mut command(&at(size), &args.replace("SIZE", size)), runs);
        let (small, large) = (cost("small")?, cost("large")?);
        println!("{args}\n  {small}\n  {large}: {:.1} times the time", large.time / small.time);
    }
    Ok(())
}
