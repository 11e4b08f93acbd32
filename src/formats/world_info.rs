//! SillyTavern's World Info. A book is kept as the JSON that it came as, so that no field is lost.

use serde_json::{Map, Value, json};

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

pub fn is_world_info(book: &Value) -> bool {
    book["entries"].is_object()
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
        use Position::*;
        let positions = [BeforeCharacter, AfterCharacter, AboveNote, BelowNote, depth, BeforeExamples, AfterExamples];
        let logics = [Logic::AndAny, Logic::NotAll, Logic::NotAny, Logic::AndAll];
        Cued {
            id: stable_id(&["lore", name, uid]),
            title: text(&it["comment"]),
            content: whole[decorators.concat().len()..].into(),
            keys: words(&it["key"]),
            secondary: if flag("selective").unwrap_or(true) { words(&it["keysecondary"]) } else { Vec::new() },
            logic: logics.get(count("selectiveLogic").unwrap_or(0)).copied().unwrap_or_default(),
            constant: (is("constant") || decorated("activate").is_some()).then_some("it is constant"),
            is_disabled: is("disable") || decorated("dont_activate").is_some(),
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
    const EXTENSIONS: [(&str, &str); 19] = [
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
    let entry = |(at, it): (usize, &Value)| {
        let title = [&it["comment"], &it["name"]].map(text).into_iter().find(|it| !it.is_empty());
        let mut own = json!({
            "uid": at, "key": it["keys"], "keysecondary": it["secondary_keys"], "content": it["content"], "comment": title.unwrap_or_default(),
            "constant": it["constant"], "selective": it["selective"] == true, "order": it["insertion_order"], "disable": it["enabled"] == false,
            "position": i32::from(it["position"] != "before_char"), "caseSensitive": it["case_sensitive"], "scanDepth": book["scan_depth"],
            "excludeRecursion": book["recursive_scanning"] == false, "extensions": it["extensions"],
        });
        for (theirs, ours) in EXTENSIONS.iter().filter(|(theirs, _)| !it["extensions"][theirs].is_null()) {
            own[ours] = it["extensions"][theirs].clone();
        }
        (at.to_string(), own)
    };
    Some(json!({"entries": book["entries"].as_array()?.iter().enumerate().map(entry).collect::<Map<_, _>>()}))
}
