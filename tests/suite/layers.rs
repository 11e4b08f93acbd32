use std::path::Path;

const LAYERS: [&str; 12] = [
    "manuscript",
    "ledger",
    "reader",
    "check",
    "brief",
    "llm",
    "roles",
    "project",
    "formats",
    "workflow",
    "tui",
    "cli",
];

fn source(folder: &Path) -> String {
    let text = |path: &Path| if path.is_dir() { source(path) } else { std::fs::read_to_string(path).unwrap() };
    folder.read_dir().unwrap().map(|entry| text(&entry.unwrap().path())).collect()
}

#[test]
fn each_folder_imports_only_from_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(root.read_dir().unwrap().filter(|it| it.as_ref().unwrap().path().is_dir()).count(), LAYERS.len());
    for (place, layer) in LAYERS.iter().enumerate() {
        let source = source(&root.join(layer));
        for below in &LAYERS[place + 1..] {
            assert!(!source.contains(&format!("crate::{below}")), "{layer} imports {below}");
        }
        assert!(place >= 5 && *layer != "roles" || !source.contains("std::fs"), "{layer} does I/O");
    }
}
