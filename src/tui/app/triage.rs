//! Settling findings from the Contradictions pane.

use super::App;
use crate::tui::actions::Action;
use crate::tui::dialog::{Dialog, Item};
use crate::workflow::bible::{self, Amendment, Resolution};

fn amending(label: impl AsRef<str>, amendment: Amendment) -> Item {
    Item::run(label, "", move |app| app.amend(amendment.clone()))
}

impl App {
    pub(super) fn triage(&mut self, action: Action) {
        self.bible.is_open = false;
        let (Some(analysis), Some((_, finding))) = (self.analysis.clone(), self.finding()) else { return };
        let (id, rule, subject) =
            (finding.id.clone(), finding.rule.name, analysis.ledger.name(finding.subject).to_owned());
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
                let misread = |side: &str, evidence: bool| {
                    let person = resolve.clone();
                    let ask = move |app: &mut App| {
                        let person = person.clone();
                        app.pick_entity("Who is it?", false, move |app, who| {
                            app.amend(person(Resolution::Person, &who, evidence))
                        })
                    };
                    [
                        amending(format!("{side} does not say that"), resolve(Resolution::Misread, "", evidence)),
                        Item::run(format!("{side} is about, or said by, someone else"), "", ask),
                        amending(
                            format!("{side} is a memory, dream or letter"),
                            resolve(Resolution::Frame, "", evidence),
                        ),
                    ]
                };
                let mut items = Vec::from(misread("Misread: this passage", false));
                items.extend(misread("Misread: the earlier one", true));
                items.push(amending("This passage is the right one", resolve(Resolution::Right, "", false)));
                items.push(amending("The story changes from here on", resolve(Resolution::Change, "", false)));
                items.push(Item::run(
                    "It is intended: a lie, an unreliable narrator, a transformation",
                    "",
                    App::intend,
                ));
                items.push(Item::run("Edit the passage", "", |app| app.act(Action::GoToPassage)));
                items.extend(bible::fixes(&analysis, finding).first().map(|(_, right)| {
                    amending(format!("Change it to “{right}”"), resolve(Resolution::Fix, "", false))
                }));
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
        let new = if self.is_new(&finding.id) { "new" } else { "" };
        self.filter.is_empty() || {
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
