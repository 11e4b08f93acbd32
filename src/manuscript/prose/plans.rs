//! A scene's plan, typed into its chapter as plain lines: `Goal: …`, `Conflict: …`.

use std::ops::Range;

use crate::manuscript::layout::lines;

/// Labels that only a writer uses. A quest or a dossier in the story may have a goal, an outcome or a conflict.
const CRAFT: &str = "pov|point of view|synopsis|beats|word count|wordcount|scene goal";
const PLANNING: &str = "goal|conflict|turn|outcome|stakes|summary|purpose|motivation|disaster|tense";
/// These may end a plan, but are no sign of one.
const SETTING: &str = "location|setting|place|time|timeline|when|where|characters|mood|tone|status|tags|notes";
/// Headings over a list that is about the chapter.
const LISTS: &str = "characters|cast|note|notes|summary|synopsis|beats|continuity|todo";
const BULLETS: [&str; 3] = ["- ", "* ", "+ "];

fn is_among(list: &str, word: &str) -> bool {
    list.split('|').any(|it| it.eq_ignore_ascii_case(word))
}

fn label(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['-', '+', '*', '_', ' ', '\t']);
    let label = line[..line.floor_char_boundary(40)].split_once(':')?.0.trim_end_matches(['*', '_']);
    let is_label = label.split(' ').count() <= 4 && label.chars().all(|c| c.is_alphabetic() || " /".contains(c));
    is_label.then_some(label)
}

/// `**Next:**`, with nothing after it.
fn is_bare_label(line: &str) -> bool {
    label(line).is_some() && line.trim_end_matches(['*', '_', ' ']).ends_with(':')
}

fn list_item(line: &str) -> Option<&str> {
    BULLETS.iter().find_map(|bullet| line.trim_start().strip_prefix(bullet))
}

fn is_listed(line: &str) -> bool {
    list_item(line).is_some()
}

/// How many of some lines, from the first, are a scene's plan.
fn plan_length(rows: &[&str]) -> Option<usize> {
    let is_planning = |label: &str| is_among(CRAFT, label) || is_among(PLANNING, label);
    let (mut length, mut labels, mut follows_gap, mut is_in_list) = (0, Vec::new(), false, false);
    for (at, line) in rows.iter().enumerate() {
        if line.trim().is_empty() {
            follows_gap = !labels.is_empty();
            continue;
        }
        // Under a plan, `Mara: where are you?` is the scene's first message, and `- Who is it?` its first speech.
        let is_surely_plan = match label(line) {
            Some(own) if !follows_gap || is_planning(own) => {
                labels.push(own);
                is_in_list = is_bare_label(line);
                is_planning(own) || is_among(SETTING, own) || list_item(line).is_some_and(|it| it.starts_with("**"))
            }
            None if is_in_list && !follows_gap && is_listed(line) => length == at,
            _ => break,
        };
        (length, follows_gap) = (if is_surely_plan { at + 1 } else { length }, false);
    }
    let has = |list: &str| labels.iter().any(|label| is_among(list, label));
    let is_writers = has(CRAFT) || has("goal") && has("conflict");
    let signs = labels.iter().filter(|label| is_planning(label)).count();
    let has_note = rows[..length].iter().any(|line| is_about_the_text(line));
    (is_writers && (signs > 1 || has_note)).then_some(length)
}

/// `Notes: this scene sets up the duel`.
fn is_about_the_text(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).take(7);
    let mut after_this = words.skip_while(|word| !word.eq_ignore_ascii_case("this")).take(3);
    label(line).is_some_and(|it| is_among("note|notes|todo", it))
        && after_this.any(|word| is_among("scene|chapter", word))
}

/// Where a closing note starts, or a closing list of links or with the word count, with any rule above it.
fn closing_note(rows: &[&str], is_planned: bool) -> Option<usize> {
    let filled_before = |end: usize| rows[..end].iter().rposition(|line| !line.trim().is_empty());
    let last = filled_before(rows.len())?;
    let is_link = |line: &str| list_item(line).is_some_and(|it| it.starts_with('[') && it.trim_end().ends_with(')'));
    let is_count = |line: &str| label(line).is_some_and(|it| is_among("word count|wordcount", it));
    let is_apparatus = |line: &&&str| {
        line.trim().is_empty()
            || is_link(line)
            || is_count(line)
            || label(line).is_some() && is_listed(line)
            || is_bare_label(line) && line.starts_with("**")
    };
    let footer = rows.len() - rows.iter().rev().take_while(is_apparatus).count();
    let start = if rows[footer..].iter().any(|line| is_link(line) || is_count(line)) {
        footer
    } else if is_planned && label(rows[last]).is_some_and(|it| is_among("notes|todo", it))
        || is_about_the_text(rows[last])
    {
        last
    } else {
        return None;
    };
    Some(filled_before(start).filter(|&at| rows[at].trim() == "---").unwrap_or(start))
}

/// The plans in a chapter's text: under a heading, at its end or in brackets.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let ranges: Vec<Range<usize>> = lines(text, 0..text.len()).collect();
    let rows: Vec<&str> = ranges.iter().map(|row| &text[row.clone()]).collect();
    let headings = (0..rows.len()).filter(|&at| rows[at].starts_with('#') && rows[at].contains("# "));
    let starts: Vec<usize> = std::iter::once(0).chain(headings.map(|at| at + 1)).collect();
    let ends = starts.iter().skip(1).map(|start| start - 1).chain([rows.len()]);
    let sections: Vec<Range<usize>> = starts.iter().zip(ends).map(|(&start, end)| start..end).collect();

    let mut plans: Vec<Range<usize>> = Vec::new();
    for section in &sections {
        plans.extend(plan_length(&rows[section.clone()]).map(|length| section.start..section.start + length));
    }
    let is_planned = !plans.is_empty();
    for section in sections {
        let heading = section.start.checked_sub(1).and_then(|at| rows[at].strip_prefix("##"));
        let is_named_so = heading.is_some_and(|it| is_among(LISTS, it.trim_matches(['#', '*', ':', ' '])));
        let is_list =
            || rows[section.clone()].iter().all(|line| line.trim_matches(['-', ' ']).is_empty() || is_listed(line));
        if is_planned && is_named_so && is_list() {
            plans.push(section.start - 1..section.end);
        } else if let Some(start) = closing_note(&rows[section.clone()], is_planned) {
            plans.push(section.start + start..section.end);
        }
    }
    let is_bracketed_note =
        |line: &str| line.strip_prefix('[').is_some_and(is_about_the_text) && line.trim_end().ends_with(']');
    plans.extend((0..rows.len()).filter(|&at| is_bracketed_note(rows[at])).map(|at| at..at + 1));
    plans.sort_by_key(|plan| plan.start);
    let mut hidden = Vec::new();
    for plan in plans {
        let mut filled = plan.filter(|&at| !rows[at].trim().is_empty());
        let Some(first) = filled.next() else { continue };
        hidden.push(ranges[first].start..ranges[filled.next_back().unwrap_or(first)].end);
    }
    hidden
}

#[cfg(test)]
mod tests {
    #[test]
    fn prose_beside_a_plan_or_shaped_like_one_is_not_hidden() {
        for text in [
            "# One\nPOV: Mara\nGoal: get home\n\tKEPT she ran.\n\tKEPT again.",
            "# One\nPOV: Mara\nGoal: get home\n- KEPT, who is it?",
            "# One\nPOV: Mara\nGoal: get home\nShe had one rule: KEPT.",
            "\tShe ran.\n\n---\n\n\tKEPT she fell.\n\n- [Next](02.md)",
            "Tom: KEPT?\nMara: KEPT.\nWord count: 1200",
            "[Note: the draft took KEPT in 1969.]\n\nNote: the scene was KEPT.",
            "# One\nConflict: KEPT\nStatus: KEPT\nOutcome: KEPT",
        ] {
            assert!(super::find(text).into_iter().all(|bytes| !text[bytes].contains("KEPT")), "{text}");
        }
    }
}
