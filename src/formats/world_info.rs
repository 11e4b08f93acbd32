//! SillyTavern's World Info. A book is kept as the JSON that it came as, so that no field is lost.

use serde_json::{Value, json};

use crate::ledger::{Cued, Logic, Position, stable_id};

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

pub(super) fn number(value: &Value) -> Option<i64> {
    let written = || value.as_str()?.trim().parse().ok();
    value.as_f64().or_else(written).map(|it| it as i64).or(value.as_bool().map(i64::from))
}

/// A list, or one string with commas in it.
fn words(value: &Value) -> Vec<String> {
    let listed = value.as_array().into_iter().flatten().filter_map(Value::as_str);
    let all = listed.chain(value.as_str().into_iter().flat_map(|it| it.split(',')));
    all.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()
}

/// A book of these entries, numbered in order.
pub(super) fn book_of(entries: impl Iterator<Item = Value>) -> Value {
    let mut book = json!({"entries": {}});
    for entry in entries {
        add(&mut book, entry);
    }
    book
}

/// Adds an entry under a number that is free, with World Info's own default for each field that it must have.
pub fn add(book: &mut Value, mut entry: Value) {
    let (Some(entries), Some(fields)) = (book["entries"].as_object_mut(), entry.as_object_mut()) else { return };
    let uid = (entries.len()..).find(|uid| !entries.contains_key(&uid.to_string())).unwrap_or(0);
    let usual = json!({"key": [], "keysecondary": [], "comment": "", "content": "", "constant": false, "selective": true,
        "order": 100, "position": 0, "disable": false});
    for (key, value) in usual.as_object().into_iter().flatten() {
        let own = fields.entry(key).or_insert(Value::Null);
        *own = if own.is_null() { value.clone() } else { own.take() };
    }
    fields.shift_insert(0, "uid".into(), uid.into());
    entries.insert(uid.to_string(), entry);
}

/// World Info as it is, with its entries in a list, or as a card's book that stands alone.
pub fn read(book: &Value) -> Option<Value> {
    let own = if book["spec"] == "lorebook_v3" { &book["data"] } else { book };
    match &own["entries"] {
        Value::Object(_) => Some(own.clone()),
        Value::Array(all) if all.iter().any(|it| it.get("key").is_some() && it.get("keys").is_none()) => {
            Some(book_of(all.iter().cloned()))
        }
        Value::Null if own.as_object().is_some_and(|it| it.contains_key("entries")) => Some(json!({"entries": {}})),
        _ => from_character_book(own),
    }
}

/// The id of the entry under a key of a book, which lasts as long as the book's file keeps its name.
pub fn entry_id(book: &str, uid: &str) -> String {
    stable_id(&["lore", book, uid])
}

/// Writes as patterns the keys that World Info would otherwise match differently from the format that they came in.
pub fn make_portable(entry: &mut Value) {
    let (keeps_spaces, joins) =
        (entry["extensions"]["ai_dungeon"].is_object(), entry["extensions"]["novelai"].is_object());
    let quoted = |words: &str| fancy_regex::escape(words).replace('/', "\\/");
    for key in entry.get_mut("key").and_then(Value::as_array_mut).into_iter().flatten() {
        match text(key) {
            own if keeps_spaces && own.trim() != own => *key = format!("/{}/i", quoted(&own)).into(),
            own if joins && own.contains(" & ") && !own.starts_with('/') => {
                *key = format!(
                    "/^{}/is",
                    own.split(" & ").map(|it| format!("(?=.*\\b{}\\b)", quoted(it))).collect::<String>()
                )
                .into()
            }
            _ => {}
        }
    }
}

/// The settings by which an entry also looks for its keys in a field of the card, and that field's macro.
const SCANNED: [(&str, &str); 6] = [
    ("matchPersonaDescription", "persona"),
    ("matchCharacterDescription", "description"),
    ("matchCharacterPersonality", "personality"),
    ("matchCharacterDepthPrompt", "chardepthprompt"),
    ("matchScenario", "scenario"),
    ("matchCreatorNotes", "creatornotes"),
];

/// It is sent only where a prompt of SillyTavern's own asks for it.
pub fn is_for_an_outlet(entry: &Value) -> bool {
    number(&entry["position"]) == Some(7)
}

/// It fires only for impersonation, a swipe or the like, and not for an ordinary turn.
pub fn is_for_other_requests(entry: &Value) -> bool {
    let kinds = words(&entry["triggers"]);
    !kinds.is_empty() && !kinds.iter().any(|kind| kind == "normal")
}

/// `name` is the book's, which with an entry's own id makes one that lasts.
pub fn entries(name: &str, book: &Value) -> Vec<Cued> {
    let entry = |(uid, it): (&String, &Value)| {
        let (flag, count) = (
            |key: &str| number(&it[key]).map(|it| it != 0),
            |key: &str| number(&it[key]).map(|it| it.clamp(0, 100_000) as usize),
        );
        let (is, whole) = (|key: &str| flag(key).unwrap_or(false), text(&it["content"]));
        let decorators: Vec<&str> = whole.split_inclusive('\n').take_while(|line| line.starts_with("@@")).collect();
        let decorated = |word: &str| {
            decorators.iter().find_map(|line| {
                line.trim()
                    .strip_prefix("@@")?
                    .strip_prefix(word)
                    .filter(|rest| rest.is_empty() || rest.starts_with(' '))
            })
        };
        let given =
            |word: &str| decorated(word).and_then(|it| it.trim().parse::<usize>().ok()).map(|it| it.min(100_000));
        let depth = Position::Depth(given("depth").or(count("depth")).unwrap_or(4));
        let novelai = Some(&it["extensions"]["novelai"]).filter(|it| it.is_object());
        let [additional, excluded] =
            ["additional_keys", "exclude_keys"].map(|word| decorated(word).map(|it| words(&it.into())));
        let logic = additional.as_ref().map(|_| Logic::AndAny).or(excluded.as_ref().map(|_| Logic::NotAny));
        use Position::*;
        let positions = [BeforeCharacter, AfterCharacter, AboveNote, BelowNote, depth, BeforeExamples, AfterExamples];
        let logics = [Logic::AndAny, Logic::NotAll, Logic::NotAny, Logic::AndAll];
        Cued {
            id: entry_id(name, uid),
            title: text(&it["comment"]),
            content: whole[decorators.concat().len()..].into(),
            keys: match it["key"].as_array().filter(|_| it["extensions"]["ai_dungeon"].is_object()) {
                Some(spaced) => spaced.iter().map(text).collect(),
                None => words(&it["key"]),
            },
            joins_keys: novelai.is_some(),
            scan_characters: novelai.map(|own| number(&own["searchRange"]).unwrap_or(1000).clamp(0, 100_000) as usize),
            secondary: additional
                .or(excluded)
                .or(flag("selective").unwrap_or(true).then(|| words(&it["keysecondary"])))
                .unwrap_or_default(),
            logic: logic.or(logics.get(count("selectiveLogic").unwrap_or(0)).copied()).unwrap_or_default(),
            constant: (is("constant") || decorated("activate").is_some()).then_some("it is constant"),
            is_disabled: is("disable")
                || decorated("dont_activate").is_some()
                || is_for_an_outlet(it)
                || is_for_other_requests(it),
            also_scans: SCANNED.iter().filter(|(key, _)| is(key)).map(|(_, field)| *field).collect(),
            tier: 0,
            order: number(&it["order"]).unwrap_or(100),
            position: given("depth")
                .map_or(positions.get(count("position").unwrap_or(0)).copied().unwrap_or(AfterCharacter), |_| depth),
            miss_chance: 100
                - count("probability").filter(|_| flag("useProbability").unwrap_or(true)).unwrap_or(100).min(100) as u8,
            matches_case: is("caseSensitive"),
            matches_parts: flag("matchWholeWords") == Some(false),
            scan_depth: given("scan_depth").or(count("scanDepth")),
            excludes_recursion: is("excludeRecursion"),
            prevents_recursion: is("preventRecursion"),
            recursion_level: count("delayUntilRecursion").unwrap_or(0) as u32,
            groups: words(&it["group"]),
            overrides_group: is("groupOverride"),
            group_weight: count("groupWeight").unwrap_or(100) as u32,
            scores_in_group: is("useGroupScoring"),
            sticky: count("sticky").unwrap_or(0),
            cooldown: count("cooldown").unwrap_or(0),
            delay: given("activate_only_after").map(|turns| 2 * turns).or(count("delay")).unwrap_or(0),
            ignores_budget: is("ignoreBudget"),
        }
    };
    book["entries"].as_object().into_iter().flatten().filter(|(_, it)| it.is_object()).map(entry).collect()
}

/// A card's `character_book`, as World Info.
pub fn from_character_book(book: &Value) -> Option<Value> {
    const EXTENSIONS: [(&str, &str); 28] = [
        ("ignore_budget", "ignoreBudget"),
        ("triggers", "triggers"),
        ("outlet_name", "outletName"),
        ("match_persona_description", "matchPersonaDescription"),
        ("match_character_description", "matchCharacterDescription"),
        ("match_character_personality", "matchCharacterPersonality"),
        ("match_character_depth_prompt", "matchCharacterDepthPrompt"),
        ("match_scenario", "matchScenario"),
        ("match_creator_notes", "matchCreatorNotes"),
        ("exclude_recursion", "excludeRecursion"),
        ("prevent_recursion", "preventRecursion"),
        ("delay_until_recursion", "delayUntilRecursion"),
        ("probability", "probability"),
        ("useProbability", "useProbability"),
        ("depth", "depth"),
        ("selectiveLogic", "selectiveLogic"),
        ("group", "group"),
        ("group_override", "groupOverride"),
        ("group_weight", "groupWeight"),
        ("scan_depth", "scanDepth"),
        ("case_sensitive", "caseSensitive"),
        ("match_whole_words", "matchWholeWords"),
        ("use_group_scoring", "useGroupScoring"),
        ("role", "role"),
        ("sticky", "sticky"),
        ("cooldown", "cooldown"),
        ("delay", "delay"),
        ("position", "position"),
    ];
    let entry = |it: &Value| {
        // SillyTavern, which is known by its extensions, sets `use_regex` on every entry and means nothing by it.
        let is_regex = it["use_regex"] == true && it["extensions"]["position"].is_null();
        let flags = if it["case_sensitive"] == true { "" } else { "i" };
        let pattern = |key: String| {
            if is_regex && !key.starts_with('/') && fancy_regex::escape(&key) != key {
                format!("/{key}/{flags}")
            } else {
                key
            }
        };
        let keys: Vec<String> = words(&it["keys"]).into_iter().map(pattern).collect();
        let title = [&it["comment"], &it["name"]].map(text).into_iter().find(|it| !it.is_empty());
        let mut own = json!({
            "key": keys, "keysecondary": it["secondary_keys"], "content": it["content"], "comment": title.unwrap_or_default(),
            "constant": it["constant"], "selective": it["selective"] == true, "order": it["insertion_order"], "disable": it["enabled"] == false,
            "position": i32::from(it["position"] != "before_char"), "caseSensitive": it["case_sensitive"], "scanDepth": book["scan_depth"],
            "excludeRecursion": book["recursive_scanning"] == false, "extensions": it["extensions"],
        });
        for (theirs, ours) in EXTENSIONS.iter().filter(|(theirs, _)| !it["extensions"][theirs].is_null()) {
            own[ours] = it["extensions"][theirs].clone();
        }
        own
    };
    Some(book_of(book["entries"].as_array()?.iter().filter(|it| it.is_object()).map(entry)))
}
