use std::fs;

use super::*;

fn project() -> (tempfile::TempDir, Folder, Contents) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::project(scratch.path());
    let mut contents = Contents::empty(&folder);
    contents.start_manifest("Tides");
    contents.add_chapter("chapters/1.md".into(), "One.\n".repeat(2000)).unwrap();
    Writer::found(&folder, &contents).unwrap();
    (scratch, folder, contents)
}

fn edited(contents: &Contents, name: &str, text: String) -> (Contents, Change) {
    let mut after = contents.clone();
    after.set(name, text);
    let change = Change::between(contents, &after, "Edit".into());
    (after, change)
}

#[test]
fn any_run_of_edits_undos_redos_and_restarts_matches_a_plain_stack() {
    let (_scratch, folder, first) = project();
    let mut random = fastrand::Rng::with_seed(7);
    let (mut done, mut undone) = (vec![first.clone()], Vec::new());
    let mut writer = Writer::open(&folder, &first).unwrap();
    for turn in 0..150 {
        let now = done.last().unwrap().clone();
        match random.u8(..8) {
            0 => {
                drop(writer);
                writer = Writer::open(&folder, &now).unwrap();
            }
            1 | 2 => {
                writer.step(Step::Undo, false).unwrap();
                if done.len() > 1 {
                    undone.push(done.pop().unwrap());
                }
            }
            3 => {
                writer.step(Step::Redo, false).unwrap();
                done.extend(undone.pop());
            }
            _ => {
                let name = format!("chapters/{}.md", random.u8(1..4));
                let (after, change) = edited(&now, &name, format!("{turn}\n{}{turn}\n", now.text(&name)));
                writer.commit(&change).unwrap();
                done.push(after);
                undone.clear();
            }
        }
        assert_eq!(&writer.contents().unwrap(), done.last().unwrap(), "turn {turn}");
        assert_eq!(&folder.read().unwrap(), done.last().unwrap(), "turn {turn}");
    }
    assert!(writer.notices.is_empty());
}

#[test]
fn a_half_made_operation_of_the_first_release_is_finished_and_what_it_replaces_is_kept() {
    let (_scratch, folder, contents) = project();
    let intent = ["chapters/1.md", "chapters/2.md"].map(|name| (name.to_owned(), Some(b"New.".to_vec()))).to_vec();
    fs::write(folder.private().join("intent"), store::encode(&intent).unwrap()).unwrap();
    fs::write(folder.path("chapters/1.md"), "Written since.").unwrap();
    assert_eq!(folder.read().unwrap().text("chapters/2.md"), "New.");
    Writer::open(&folder, &contents).unwrap();
    assert_eq!(fs::read_to_string(folder.path("chapters/2.md")).unwrap(), "New.");
    assert_eq!(folder.conflicts(&folder.read().unwrap())[0].text, "Written since.");
}

#[test]
fn finishing_a_change_leaves_a_file_that_was_edited_since() {
    let (_scratch, folder, contents) = project();
    let write = |name: &str, expected: Option<&str>| intent::Write {
        name: name.into(),
        expected: expected.map(Into::into),
        new: Some("New.".into()),
    };
    folder
        .declare(&[write("chapters/1.md", Some(contents.text("chapters/1.md"))), write("chapters/2.md", None)])
        .unwrap();
    fs::write(folder.path("chapters/1.md"), "Written since.").unwrap();
    let read = folder.read().unwrap();
    assert_eq!([read.text("chapters/1.md"), read.text("chapters/2.md")], ["Written since.", "New."]);
    assert!(Writer::open(&folder, &read).unwrap().notices[0].contains("stays as it is"));
    assert_eq!(folder.read().unwrap(), read);
    assert_eq!(folder.conflicts(&read)[0].text, "New.");
}

#[test]
fn a_folder_that_is_renamed_or_deleted_is_never_made_again() {
    let (scratch, folder, contents) = project();
    let mut writer = Writer::open(&folder, &contents).unwrap();
    fs::rename(folder.path("chapters"), folder.path("text")).unwrap();
    for words in ["Two.", "Three."] {
        assert!(!writer.commit(&edited(&contents, "chapters/1.md", words.into()).1).unwrap());
        assert_eq!(fs::read_to_string(folder.path("text/1.md")).unwrap(), words);
    }
    let contents = writer.contents().unwrap();
    fs::remove_dir_all(folder.path("text")).unwrap();
    assert!(writer.commit(&edited(&contents, "text/1.md", "Four.".into()).1).unwrap());
    assert!(!folder.path("text").exists() && !folder.path("chapters").exists());
    let offered = folder.conflicts(&writer.contents().unwrap()).remove(0);
    assert_eq!((offered.file.as_str(), offered.text.as_str()), ("text/1.md", "Four."));
    fs::remove_dir_all(scratch.path()).unwrap();
    assert!(matches!(writer.commit(&edited(&contents, "text/1.md", "Five.".into()).1), Err(Error::Moved(_))));
    folder.keep_partial("key", "Half");
    assert!(folder.follow().is_none() && !scratch.path().exists());
}

#[cfg(unix)]
#[test]
fn a_save_keeps_a_files_other_names_its_owner_and_its_privacy() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let (_scratch, folder, contents) = project();
    let (path, link) = (folder.path("chapters/1.md"), folder.path("other-name"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    // Only root can give a file away.
    let _ = std::os::unix::fs::chown(&path, Some(4321), Some(4321));
    let marks = || fs::metadata(&path).map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
    let (before, mut writer) = (marks(), Writer::open(&folder, &contents).unwrap());
    writer.commit(&edited(&contents, "chapters/1.md", "Alone.".into()).1).unwrap();
    fs::hard_link(&path, &link).unwrap();
    for words in ["Longer than it was.", "Short."] {
        writer.commit(&edited(&contents, "chapters/1.md", words.into()).1).unwrap();
        assert_eq!((fs::read_to_string(&link).unwrap().as_str(), marks()), (words, before));
    }
    assert_eq!(fs::metadata(folder.private()).unwrap().mode() & 0o077, 0);
}

#[test]
fn a_rescue_goes_where_there_is_room_and_a_new_chapter_is_offered_back() {
    let (_scratch, mut folder, contents) = project();
    let places = tempfile::tempdir().unwrap();
    folder.rescue_places = vec![places.path().join("absent"), places.path().into()];
    let rescue = folder.rescue(&edited(&contents, "chapters/2 a+b.md", "New.".into()).1, None).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&rescue).unwrap()) & 0o077, 0);
    // As the first release named its copies.
    fs::write(rescue.join("chapters+3.md"), "Older.").unwrap();
    let offered = folder.conflicts(&contents);
    assert_eq!(offered.iter().map(|it| it.file.as_str()).collect::<Vec<_>>(), ["chapters/2 a+b.md", "chapters/3.md"]);
    folder.settle(&offered[0]).unwrap();
    assert_eq!(folder.conflicts(&contents), offered[1..]);
}

#[test]
fn what_cannot_be_serialised_or_has_gone_stale_changes_nothing() {
    let (_scratch, _, mut contents) = project();
    contents.set_table("goal", &std::collections::BTreeMap::from([("day", 5)])).unwrap();
    let (before, unwritable) = (contents.clone(), std::collections::BTreeMap::from([("day", ())]));
    assert!(matches!(contents.set_table("goal", &unwritable), Err(Error::Unserialisable { .. })));
    assert!(contents.put(MANIFEST, "chapter", |_| true, Some(&unwritable)).is_err());
    let splice = |bytes, expected: &str| Splice {
        file: "chapters/1.md".into(),
        edit: crate::manuscript::Edit { bytes, insert: "Two".into() },
        expected: expected.into(),
    };
    assert!(matches!(contents.splice(&[splice(0..3, "One"), splice(6..9, "One")]), Err(Error::Stale(_))));
    assert_eq!(contents, before);
}

#[test]
fn a_damaged_store_is_set_aside_and_costs_only_history() {
    let (_scratch, folder, contents) = project();
    fs::write(folder.private().join("store/conf"), "not a sled configuration\n").unwrap();
    let mut writer = Writer::open(&folder, &contents).unwrap();
    assert!(writer.notices[0].contains("store-damaged"));
    let (after, change) = edited(&contents, "chapters/1.md", "Two.".into());
    writer.commit(&change).unwrap();
    assert_eq!(folder.read().unwrap(), after);
}

#[test]
fn a_newer_store_is_refused_and_left_alone() {
    let (_scratch, folder, contents) = project();
    fs::write(folder.private().join("format"), "2\n").unwrap();
    assert!(matches!(Writer::open(&folder, &contents), Err(Error::NewerFormat { found: 2, .. })));
    assert_eq!(fs::read_to_string(folder.private().join("format")).unwrap(), "2\n");
}

#[test]
fn a_record_file_with_a_fault_is_not_rewritten() {
    let (_scratch, _, mut contents) = project();
    for broken in ["[[note]]\ntext = \"unclosed\n", "\n[note]\ntext = \"one bracket short\"\n"] {
        contents.set("story/journal.toml", broken.into());
        let error = contents.put_note("a", Some(&Default::default())).unwrap_err();
        assert!(error.to_string().starts_with("story/journal.toml, line 2"), "{error}");
        assert_eq!(contents.text("story/journal.toml"), broken);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_never_written_over() {
    let (_scratch, folder, contents) = project();
    let mut writer = Writer::open(&folder, &contents).unwrap();
    // Too large to read, which stops even a user who may read anything.
    let size = 300 << 20;
    fs::File::options().write(true).open(folder.path("chapters/1.md")).unwrap().set_len(size).unwrap();
    let refusal = writer.commit(&edited(&contents, "chapters/1.md", "Two.".into()).1).unwrap_err();
    assert!(matches!(refusal, Error::Unreadable { .. }));
    writer.commit(&edited(&contents, "chapters/2.md", "Two.".into()).1).unwrap();
    assert_eq!(fs::metadata(folder.path("chapters/1.md")).unwrap().len(), size);
}

#[test]
fn an_operation_that_fails_halfway_is_taken_back() {
    let (_scratch, folder, contents) = project();
    let mut writer = Writer::open(&folder, &contents).unwrap();
    fs::write(folder.path("story"), "a file where the record would go").unwrap();
    let (mut after, _) = edited(&contents, "chapters/1.md", "Two.".into());
    after.set("story/journal.toml", "# Notes\n".into());
    assert!(writer.commit(&Change::between(&contents, &after, "Both".into())).is_err());
    assert_eq!(folder.read().unwrap(), contents);
}

/// A benchmark, here because it needs the store itself: `cargo test --release --lib a_year -- --ignored --nocapture`.
#[test]
#[ignore = "takes minutes"]
fn a_year_of_daily_writing_fits_in_100_mb() {
    let sample = include_str!("../../fixtures/demo/chapters/04.md").split_whitespace().collect::<Vec<_>>();
    let mut random = fastrand::Rng::with_seed(1);
    let mut words =
        |count| (0..count).map(|_| format!("{} ", sample[random.usize(..sample.len())])).collect::<String>();
    let (_scratch, folder, mut contents) = project();
    // One file is the dearest case, since every snapshot then holds the whole book.
    let name = "chapters/1.md";
    contents.set(name, (0..2500).map(|_| words(60) + "\n\n").collect());
    fs::write(folder.path(name), contents.text(name)).unwrap();
    let mut group = 0;
    for day in 0..365 {
        let mut writer = Writer::open(&folder, &contents).unwrap();
        // A day is 1,200 words in 80 sentences, each saved five times as it grows, and 80 cuts of as many words.
        for turn in 0..160 {
            let text = contents.text(name);
            let mut at = text.floor_char_boundary((day * 7919 + turn * 97) % (text.len() - 200));
            group += 1;
            for _ in 0..if turn % 2 == 0 { 5 } else { 1 } {
                let mut text = contents.text(name).to_owned();
                let (end, typed) =
                    if turn % 2 == 0 { (at, words(3)) } else { (text.floor_char_boundary(at + 80), String::new()) };
                text.replace_range(at..end, &typed);
                at += typed.len();
                let (after, change) = edited(&contents, name, text);
                writer.commit(&Change { group: Some(group), ..change }).unwrap();
                contents = after;
            }
        }
    }
    fn size(path: &std::path::Path) -> u64 {
        let inside = fs::read_dir(path).into_iter().flatten().map(|entry| size(&entry.unwrap().path()));
        fs::metadata(path).unwrap().len() + inside.sum::<u64>()
    }
    let start = std::time::Instant::now();
    let mut writer = Writer::open(&folder, &contents).unwrap();
    let (opened, count) = (start.elapsed(), writer.operations().unwrap().len());
    let bytes = size(&folder.private());
    println!("{count} operations in {} MB; opened in {opened:?}, listed by {:?}", bytes / 1_000_000, start.elapsed());
    println!("of which the database is {} MB", size(&folder.private().join("store/db")) / 1_000_000);
    assert!(bytes < 100_000_000);
    assert_eq!(writer.revisions(20_001).unwrap().len(), 1);
}
