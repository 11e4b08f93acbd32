//! Finding the book in a folder, by an index or by the evidence.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{File, left_over};
use super::index::{self, Index, SETTINGS_FILES};
use super::members::{Members, earlier_drafts};
use super::names::{Name, folder_of, last_part, stem};
use super::survey::{self, Folders, Purpose, upward};
use super::tree::{self, Node};
use super::{Arrangement, CHAPTERS, Placed, Role, Sample, Texts};
use crate::manuscript::heading::Kind;
use crate::manuscript::links::{self, Targets};
use crate::manuscript::{one_line, yaml};

const TITLE_KEYS: [&str; 5] = ["longform.title", "book.title", "site_name", "title.text", "title"];
const AUTHOR_KEYS: [&str; 5] = ["book.authors", "book.author", "book.author.name", "site_author", "author"];

struct Indexed<'a> {
    index: Index,
    nodes: Vec<Node<'a>>,
    /// Each listed file that another has taken the place of, and that other.
    superseded: Vec<(&'a str, &'a str)>,
}

/// The book by an index, if one lists a fair share of the story that there is.
fn by_index<'a>(texts: &Texts, files: &'a [File<'a>], targets: &Targets, story: f32) -> Option<Indexed<'a>> {
    let by_path: FxHashMap<&str, &File> = files.iter().map(|file| (file.path, file)).collect();
    let listed = |entry: &index::IndexEntry| by_path.get(entry.file.as_deref()?).copied();
    let weight =
        |index: &Index| index.entries.iter().filter_map(listed).map(|it| it.sample.weight() + 0.5).sum::<f32>();
    let version = |index: &Index| upward(&index.file).filter_map(|part| Name::of(last_part(part)).version).sum::<i32>();
    let mut all = Index::all_in(texts, targets);
    let most = all.iter().map(weight).fold(0.0, f32::max);
    all.retain(|index| weight(index) >= (most / 2.0).max(if index.is_longform { 0.0 } else { story / 4.0 }));
    let index = all.into_iter().max_by(|a, b| version(a).cmp(&version(b)).then(weight(a).total_cmp(&weight(b))))?;
    let superseded = earlier_drafts(&index.entries.iter().filter_map(listed).collect::<Vec<_>>());
    let taken = std::cell::RefCell::new(superseded.iter().map(|(old, _)| *old).collect::<FxHashSet<_>>());
    let in_book = |entry: &index::IndexEntry| {
        let is_own_page = |file: &&File| {
            file.verdict().is_some()
                && !(index.is_longform && file.sample.reads_as_story() && !file.sample.is_list_of_links)
        };
        listed(entry).filter(|file| !is_own_page(file) && taken.borrow_mut().insert(file.path))
    };
    let nodes = Node::of_index(&index, &mut index.entries.iter().peekable(), None, &in_book);
    (!nodes.is_empty()).then_some(Indexed { index, nodes, superseded })
}

/// The place of each file in the page that links to the most of them, such as a README's list of chapters.
fn linked_order<'a>(texts: &Texts, targets: &Targets<'a>, members: &Members) -> FxHashMap<&'a str, usize> {
    let own: FxHashSet<&str> = members.paths().collect();
    let order_in = |(name, text): (&&str, &&Arc<String>)| {
        let mut order = FxHashMap::default();
        for file in links::find(text).iter().filter_map(|link| targets.resolve(name, text, link)) {
            let next = order.len();
            if own.contains(file) {
                order.entry(file).or_insert(next);
            }
        }
        order
    };
    texts.iter().filter(|(name, _)| !own.contains(*name)).map(order_in).max_by_key(FxHashMap::len).unwrap_or_default()
}

/// A value from the index or a settings file, whichever is nearest the top.
fn setting(texts: &Texts, index: Option<&Index>, paths: &[&str]) -> Option<String> {
    let is_settings = |name: &&&str| {
        SETTINGS_FILES.contains(&last_part(name))
            || ["title", "metadata"].contains(&stem(name))
            || index.is_some_and(|it| it.file == **name)
    };
    let mut names: Vec<&str> = texts.keys().filter(is_settings).copied().collect();
    names.sort_by_key(|name| name.matches('/').count());
    names.into_iter().find_map(|name| {
        let text = texts[name];
        let values = match name.rsplit('.').next() {
            Some("toml") => yaml::toml_values(text, 0..text.len()),
            Some("yml" | "yaml") => yaml::values(text, 0..text.len()),
            _ => yaml::properties(text),
        };
        yaml::find(&values, paths).map(one_line)
    })
}

/// A folder's own name is seldom fit for a title page.
fn title_in_readme(files: &[File]) -> Option<String> {
    let readme =
        files.iter().find(|file| !file.path.contains('/') && stem(file.path).eq_ignore_ascii_case("readme"))?;
    let Some((Kind::Title, heading)) = &readme.sample.heading else { return None };
    // What follows a dash is about the repository.
    let title = [" - ", " — ", " – ", " | "]
        .iter()
        .fold(heading.as_str(), |rest, dash| rest.split(dash).next().unwrap_or(rest));
    (title.chars().count() <= 60).then(|| title.into())
}

fn is_in_chapters(file: &File) -> bool {
    upward(folder_of(file.path)).any(|folder| folder == CHAPTERS)
}

/// In a project, whatever is in `chapters` is taken for the book unless it says otherwise.
fn members_of_project<'a>(files: &'a [File<'a>], folders: &'a Folders) -> Members<'a> {
    let is_apart = |file: &File| {
        [Purpose::Aside, Purpose::Notes].iter().any(|it| folders.outermost(file.path, *it, CHAPTERS).is_some())
    };
    let mut own: Vec<&File> = files.iter().filter(|file| is_in_chapters(file) && !is_apart(file)).collect();
    if own.iter().any(|file| file.verdict().is_none() && !file.is_matter()) {
        own.retain(|file| file.verdict().is_none());
    } else {
        own.retain(|file| !file.name.is("about"));
    }
    Members::of(CHAPTERS, &own, folders, true)
}

/// Also gives the words of story in the book's folder.
fn members_of_folder<'a>(
    files: &'a [File<'a>],
    folders: &'a Folders,
    compiled: &FxHashSet<&str>,
) -> (Members<'a>, f32) {
    let mut candidates: Vec<&File> =
        files.iter().filter(|file| file.verdict().is_none() && !compiled.contains(file.path)).collect();
    if candidates.iter().all(|file| file.is_matter()) {
        candidates = files.iter().filter(|file| !file.name.is("about") || files.len() == 1).collect();
    }
    let (home, story) = survey::home(&candidates, folders).unwrap_or_default();
    let (at_home, elsewhere): (Vec<&File>, Vec<&File>) =
        candidates.into_iter().partition(|file| folders.home_of(file.path) == home);
    let mut members = Members::of(home, &at_home, folders, false);
    for file in elsewhere {
        let is_for_reference = file.name.has("note") || file.name.words.iter().any(|word| word == "glossary");
        if folders.home_of(file.path) == folder_of(home) && !is_for_reference {
            members.add_neighbour(file);
        }
    }
    (members, story)
}

impl Arrangement {
    /// `samples` has one for each file of prose.
    pub fn of(texts: &Texts, samples: &FxHashMap<String, Arc<Sample>>, is_project: bool) -> Arrangement {
        let mut files = Vec::new();
        for (path, sample) in texts.keys().filter_map(|path| samples.get_key_value(*path)) {
            files.push(File { path, name: Name::of(stem(path)), sample });
        }
        let (folders, targets) = (Folders::of(&files), Targets::of(files.iter().map(|file| file.path)));
        let takes_all = is_project && files.iter().any(is_in_chapters);
        let (members, compiled, indexed) = if takes_all {
            (members_of_project(&files, &folders), FxHashSet::default(), None)
        } else {
            let compiled = survey::compiled(&files, &folders);
            let (members, story) = members_of_folder(&files, &folders, &compiled);
            (members, compiled, by_index(texts, &files, &targets, story))
        };
        let order = std::cell::LazyCell::new(|| linked_order(texts, &targets, &members));
        let (index, nodes, superseded) = match indexed {
            Some(Indexed { index, nodes, superseded }) => (Some(index), nodes, superseded),
            None => (None, members.tree(&|path| order.get(path).copied()), members.superseded.clone()),
        };

        let by_path: FxHashMap<&str, &File> = files.iter().map(|file| (file.path, file)).collect();
        let mut placed = Vec::new();
        tree::lay_out(&nodes, false, &mut placed);
        if !takes_all {
            tree::mark_front_matter(&mut placed, |path| by_path.get(path).copied());
        }
        let mut sentences: Vec<u64> =
            placed.iter().flat_map(|it| &by_path[&*it.name].sample.sentences).copied().collect();
        sentences.sort_unstable();
        let in_book: FxHashSet<String> = placed.iter().map(|it| it.name.clone()).collect();
        for path in texts.keys().filter(|path| !in_book.contains(**path)) {
            let later = superseded.iter().find(|(old, _)| old == path);
            let (role, why) = if index.as_ref().is_some_and(|index| index.file == *path) {
                (Role::Ignored, "it is the book's index".into())
            } else if let Some((_, later)) = later {
                (Role::Ignored, format!("it is another version of {later}"))
            } else if compiled.contains(path) {
                (Role::Ignored, "it is a compiled copy".into())
            } else if let Some(file) = by_path.get(path) {
                left_over(file, &folders, members.home, &sentences, index.as_ref())
            } else {
                (Role::Ignored, "it holds settings".into())
            };
            let is_doubtful = by_path.get(path).is_some_and(|file| {
                let is_beside = index.is_none() && folders.home_of(path) == members.home;
                index.is_some() && later.is_some()
                    || is_beside
                        && file.sample.is_plainly_story()
                        && !file.name.is("about")
                        && file.sample.share_in(&sentences) < 0.1
            });
            placed.push(Placed { is_doubtful, ..Placed::new(path, role, why) });
        }
        let [title, author] = [TITLE_KEYS, AUTHOR_KEYS].map(|keys| setting(texts, index.as_ref(), &keys));
        let title = title.or_else(|| title_in_readme(&files).filter(|_| !is_project));
        let warnings =
            texts.iter().filter(|_| !takes_all).filter_map(|(name, text)| index::error(name, text)).collect();
        Arrangement { files: placed, index, title, author, warnings }
    }
}
