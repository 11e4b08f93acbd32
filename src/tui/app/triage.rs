//! Settling findings from the Contradictions pane.

use super::App;
use crate::bible::{self, Amendment, Resolution};
use crate::tui::actions::Action;
use crate::tui::dialog::{Dialog, Item};

pub(super) fn amending(label: impl AsRef<str>, amendment: Amendment) -> Item {
    Item::run(label, "", move |app| app.amend(amendment.clone()))
}

impl App {
    pub(super) fn triage(&mut self, action: Action) {
        self.bible.is_open = false;
        let (Some(analysis), Some((_, finding))) = (self.analysis.clone(), self.finding()) else { return };
        let (id, rule, subject) =
            (finding.id.clone(), finding.rule.name, analysis.record.name(finding.subject).to_owned());
        let resolve =
            move |how, text: &str, evidence| Amendment::Resolve { id: id.clone(), how, text: text.into(), evidence };
        let listed = |is_wanted: &dyn Fn(&crate::check::Finding) -> bool| {
            let open = self
                .listed
                .iter()
                .map(|&at| &analysis.findings[at])
                .filter(|it| it.decision.is_none() && is_wanted(it));
            open.map(|it| it.id.clone()).collect::<Vec<_>>()
        };
        let items = match action {
            Action::Misread => return self.amend(resolve(Resolution::Misread, "", false)),
            Action::Fix => return self.amend(resolve(Resolution::Fix, "", false)),
            Action::DismissMany => {
                let (own, all) = (listed(&|it| it.subject == finding.subject), listed(&|_| true));
                let mute = |rule: Option<&str>, entity: Option<&str>| Amendment::Mute {
                    rule: rule.map(Into::into),
                    entity: entity.map(Into::into),
                };
                vec![
                    amending(
                        format!("Dismiss the {} listed about {subject}", own.len()),
                        Amendment::Dismiss { ids: own },
                    ),
                    amending(format!("Dismiss all {} listed", all.len()), Amendment::Dismiss { ids: all }),
                    amending(format!("Mute {rule} for {subject}"), mute(Some(rule), Some(&subject))),
                    amending(format!("Mute every rule for {subject}"), mute(None, Some(&subject))),
                    amending(format!("Mute {rule} for the whole book"), mute(Some(rule), None)),
                ]
            }
            _ => {
                let ways = [
                    ("Misread: this passage does not say that", Resolution::Misread, false),
                    ("Misread: it is about, or said by, someone else", Resolution::Person, false),
                    ("Misread: it is a memory, dream or letter", Resolution::Frame, false),
                    ("Misread: the earlier one does not say that", Resolution::Misread, true),
                    ("Misread: the earlier one is about someone else", Resolution::Person, true),
                    ("Misread: the earlier one is a memory, dream or letter", Resolution::Frame, true),
                    ("This passage is the right one", Resolution::Right, false),
                    ("The story changes from here on", Resolution::Change, false),
                    ("Take the offered fix, after seeing it", Resolution::Fix, false),
                ];
                let works = |&(_, how, evidence): &(&str, Resolution, bool)| {
                    resolve(how, &subject, evidence).make(&mut self.contents.clone(), &analysis, None).is_ok()
                };
                let item = |(label, how, evidence)| {
                    let resolve = resolve.clone();
                    Item::run(label, "", move |app| {
                        let resolve = resolve.clone();
                        let settle = move |app: &mut App, who: String| app.amend(resolve(how, &who, evidence));
                        if how == Resolution::Person {
                            app.pick_entity("Who is it?", false, settle)
                        } else {
                            settle(app, String::new())
                        }
                    })
                };
                let mut items: Vec<Item> = ways.into_iter().filter(works).map(item).collect();
                items.push(Item::run(
                    "It is intended: a lie, an unreliable narrator, a transformation",
                    "",
                    App::intend,
                ));
                items.push(Item::run("Edit the passage", "", |app| app.act(Action::GoToPassage)));
                items
            }
        };
        self.open(Dialog::menu("Resolve", items, 0).numbered().introduced(&finding.message()));
    }

    pub(super) fn ask_filter(&mut self) {
        let intro = "A name, a rule, a severity, a chapter or “new”. Leave it blank to list every finding.";
        let dialog = Dialog::ask("Filter", intro, &self.filter, |app, words| app.filter = words.to_lowercase());
        self.open(dialog.replacing());
    }

    /// Whether a finding or a review has come up since the story was last closed.
    pub fn is_new(&self, id: &str) -> bool {
        self.seen.as_ref().is_some_and(|seen| !seen.iter().any(|known| known == id))
    }

    pub(super) fn passes_filter(&self, finding: &crate::check::Finding) -> bool {
        self.filter.is_empty() || {
            let new = if self.is_new(&finding.id) { "new" } else { "" };
            let text =
                format!("{} {} {} {new}", finding.message(), finding.rule.name, finding.severity.key()).to_lowercase();
            self.filter.split(' ').all(|word| text.contains(word))
        }
    }

    /// Makes everything that there now is old, for next time.
    pub(super) fn note_seen(&mut self) {
        if let Some(analysis) = &self.analysis {
            let reviews = bible::reviews(analysis).into_iter().map(|review| review.id);
            self.seen = Some(analysis.findings.iter().map(|finding| finding.id.clone()).chain(reviews).collect());
        }
    }
}
