//! Who imports whom. Paths are read from the source text, whether they stand in a `use`, in a group or in the code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::support::files_in;

/// The layers up to this one do no I/O.
const LAST_WITHOUT_IO: &str = "brief";

/// The paths that some text starts with, once its groups are multiplied out. It is moved past them.
fn expand(text: &mut &str) -> Vec<String> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(text.len());
    let (start, rest) = text.split_at(end);
    *text = rest;
    let Some(group) = rest.strip_prefix('{').filter(|_| start.ends_with("::")) else { return vec![start.to_owned()] };
    *text = group;
    let mut paths = Vec::new();
    while !text.starts_with('}') {
        *text = text.trim_start_matches([',', ' ', '\n', '\r']);
        paths.extend(expand(text).into_iter().filter(|it| !it.is_empty()).map(|it| format!("{start}{it}")));
        *text = &text[text.find([',', '}']).unwrap()..];
    }
    *text = &text[1..];
    paths
}

/// Every path in a module's source that starts at the crate, its parent or one of its children, from the crate's root.
fn imports(module: &str, source: &str) -> BTreeSet<String> {
    let children = Regex::new(r"mod ([a-z_]+);").unwrap();
    let children: String = children.captures_iter(source).map(|it| format!("|{}", &it[1])).collect();
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let (code, mut all) = (code.join("\n"), BTreeSet::new());
    for found in Regex::new(&format!("[^a-z_:]((?:crate|super{children})::)")).unwrap().captures_iter(&code) {
        for path in expand(&mut &code[found.get(1).unwrap().start()..]) {
            let mut whole: Vec<&str> = module.split("::").collect();
            for part in path.split("::") {
                match part {
                    "crate" => whole.clear(),
                    "super" => drop(whole.pop()),
                    _ => whole.push(part),
                }
            }
            all.insert(whole.join("::"));
        }
    }
    all
}

/// Each module's source, without its tests.
fn modules() -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for (name, bytes) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let Some(name) = name.strip_suffix(".rs").filter(|it| !it.contains("tests") && *it != "main") else { continue };
        let source = String::from_utf8(bytes).unwrap();
        let source = source.split("mod tests {").next().unwrap().to_owned();
        all.insert(name.trim_end_matches("/mod").replace('/', "::"), source);
    }
    all
}

#[test]
fn grouped_and_relative_imports_are_seen() {
    let source = " use crate::{\n    cli::{self, a as b},\n    tui::*,\n};\nfn f() { super::super::play::go() }";
    assert_eq!(Vec::from_iter(imports("ledger::fact", source)), ["cli::a", "cli::self", "play::go", "tui::"]);
}

#[test]
fn each_folder_imports_only_from_those_declared_before_it() {
    let mut modules = modules();
    let root = modules.remove("lib").unwrap();
    let layers: Vec<&str> = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let place = |path: &str| layers.iter().position(|layer| path.split("::").next() == Some(layer));
    for (module, source) in &modules {
        for path in imports(module, source) {
            assert!(place(&path) <= place(module), "{module} imports {path}");
        }
        let may_do_io = module == "log" || place(module) > place(LAST_WITHOUT_IO);
        assert!(may_do_io || !source.contains("std::fs"), "{module} does I/O");
    }
}

#[test]
fn no_files_of_a_front_end_import_each_other_in_a_circle() {
    let modules = modules();
    let owner = |path: &str| {
        let owners = modules.keys().filter(|module| format!("{path}::").starts_with(&format!("{module}::")));
        owners.max_by_key(|module| module.len())
    };
    let mut left: BTreeMap<&String, BTreeSet<&String>> = BTreeMap::new();
    for (module, source) in &modules {
        // The table's paths are only looked up where it is expanded.
        if (module.starts_with("tui") || module.starts_with("cli")) && module != "tui::actions::table" {
            let owners = imports(module, source).into_iter().filter_map(|path| owner(&path));
            left.insert(module, owners.filter(|it| *it != module).collect());
        }
    }
    assert!(left.len() > 50);
    // Whatever cannot be peeled off from the bottom is in a circle, or rests on one.
    while let Some(&bottom) = left.keys().find(|module| left[*module].iter().all(|it| !left.contains_key(it))) {
        left.remove(bottom);
    }
    let circles = left
        .iter()
        .map(|(module, imports)| (module, Vec::from_iter(imports.iter().filter(|it| left.contains_key(*it)))));
    assert!(left.is_empty(), "{:#?}", BTreeMap::from_iter(circles));
}
