//! Browsing the story bible, and making an amendment safely.

use super::App;
use crate::bible::{self, Amendment, Clash, Row, Target, View};
use crate::engine::Analysis;
use crate::ledger::Passage;
use crate::project::{Change, Contents};
use crate::tui::actions::{Action, Scope};
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::Awaited;
use crate::tui::outline::Spot;
use crate::tui::theme::Tone;
use crate::tui::{difference, fuzzy};

#[derive(Default)]
pub struct Bible {
    /// The pages gone through, each with its selected row and its search. The last is the one shown.
    trail: Vec<(View, usize, String)>,
    pub(super) rows: Vec<Row>,
    /// A form or a question has taken its place, and leads back to it.
    pub(super) is_open: bool,
    /// What relied on the last fact changed: each row's label, and its quote if it is a passage.
    pub(super) worklist: Vec<(String, Option<String>)>,
}

impl App {
    pub(super) fn view(&self) -> Option<&View> {
        self.bible.trail.last().map(|(view, ..)| view)
    }

    pub(super) fn row(&self) -> Option<&Row> {
        self.bible.rows.get(self.bible.trail.last()?.1)
    }

    pub(super) fn turn_to(&mut self, view: View) {
        if !self.bible.is_open {
            self.bible.trail = Vec::from_iter((view != View::Index).then(|| (View::Index, 0, String::new())));
        }
        self.bible.trail.push((view, 0, String::new()));
        self.show_bible();
    }

    pub(super) fn search_bible(&mut self, words: &str) {
        if self.view() == Some(&View::Index) {
            self.bible.trail.push((View::Facts { category: None }, 0, String::new()));
        }
        self.bible
            .trail
            .last_mut()
            .into_iter()
            .for_each(|(_, selected, search)| (*selected, *search) = (0, words.into()));
        self.show_bible();
    }

    /// Shows the page last looked at, as it now is. One whose subject has gone gives way to the page before.
    pub(super) fn show_bible(&mut self) {
        (self.dialog, self.bible.is_open) = (None, true);
        self.once_read(|app, analysis| {
            let (view, selected, search) = app.bible.trail.pop().unwrap_or((View::Index, 0, String::new()));
            let Ok(mut page) = bible::page(&analysis, &view) else { return app.show_bible() };
            page.rows.retain(|row| row.matches(&search) || search == "new" && row.is_new(&app.seen));
            if view == View::Cast && !search.is_empty() {
                page.rows.sort_by_key(|row| {
                    fuzzy::rank(&fuzzy::fold(&row.label), &fuzzy::fold(&search)).unwrap_or(usize::MAX)
                });
            }
            let item = |row: &Row| {
                let spot = row.passage.map(|passage| Spot::of(&analysis.book, passage));
                let (target, new) = (row.target.clone(), if row.is_new(&app.seen) { "new, " } else { "" });
                Item::run(&row.label, format!("{new}{}", row.aside), move |app| match (&target, &spot) {
                    (Target::Page(view), _) => app.turn_to(view.clone()),
                    (Target::Entity(entity), _) => app.turn_to(View::About { entity: entity.clone() }),
                    (_, Some(spot)) => {
                        app.bible.is_open = false;
                        app.jump(spot.clone());
                        app.say(format!("{} goes back to the bible.", app.key_for(Action::Bible)));
                    }
                    _ => app.show_bible(),
                })
            };
            let title = if search.is_empty() { page.title } else { format!("{} · {search}", page.title) };
            let advice = if search.is_empty() { page.advice } else { "Nothing matches. Esc clears the search." };
            let dialog = Dialog::menu(&title, page.rows.iter().map(item).collect(), selected)
                .introduced(if page.rows.is_empty() { advice } else { "" });
            let dialog = if view == View::Index { dialog } else { dialog.showing(Vec::new()) };
            app.bible.trail.push((view, selected, search));
            app.bible.rows = page.rows;
            app.dialog = Some(Dialog {
                on_close: Choice::run(App::turn_back),
                ..dialog.within(Scope::Bible).watched(App::show_row)
            });
            app.show_row();
        });
    }

    fn show_row(&mut self) {
        let (Some(dialog), Some((_, selected, _))) = (&mut self.dialog, self.bible.trail.last_mut()) else { return };
        *selected = dialog.selected().unwrap_or(0);
        if let (Some(page), Some(row)) = (&mut dialog.page, self.bible.rows.get(*selected)) {
            let detail = row.detail.iter().map(|line| {
                let focus = row.focuses.iter().find_map(|focus| Some((line.rsplit_once(focus.as_str())?, focus)));
                let ((before, after), focus) = focus.map_or(((line.as_str(), ""), ""), |(sides, focus)| (sides, focus));
                vec![(before.into(), Tone::Text), (focus.into(), Tone::Found), (after.into(), Tone::Text)]
            });
            *page = std::iter::once(vec![(row.label.clone(), Tone::Strong)]).chain(detail).collect();
        }
    }

    fn turn_back(&mut self) {
        match self.bible.trail.pop() {
            Some((view, _, search)) if !search.is_empty() => self.bible.trail.push((view, 0, String::new())),
            _ if self.bible.trail.is_empty() => return self.bible.is_open = false,
            _ => {}
        }
        self.show_bible();
    }

    /// Back to the bible if that is where the author was. Either way, further keys wait for the new findings.
    fn carry_on(&mut self) {
        self.dialog = None;
        if self.bible.is_open { self.show_bible() } else { self.once_read(|_, _| {}) }
    }

    pub(super) fn open_aside(&mut self, dialog: Dialog) {
        self.open(Dialog { on_close: Choice::run(App::carry_on), ..dialog });
    }

    /// Asks first if the record says otherwise, if other facts rest on it, or if the prose would change.
    pub(super) fn amend(&mut self, amendment: Amendment) {
        self.once_read(move |app, analysis| {
            let made = app.make(&amendment, &analysis);
            let clash = made.as_ref().err().filter(|it| it.is::<Clash>()).map(ToString::to_string);
            let relying = amendment.relying(&analysis);
            let has_dependants =
                relying.iter().flat_map(|page| &page.rows).skip(1).any(|row| row.target != Target::Nothing);
            if clash.is_none() && !has_dependants {
                return app.carry_out(&amendment, made);
            }
            let quote = |row: &Row| {
                row.passage.filter(|_| row.target == Target::Nothing).map(|it| analysis.book.quote(it.quote).into())
            };
            let worklist: Vec<_> =
                relying.iter().flat_map(|page| &page.rows).skip(1).map(|row| (row.label.clone(), quote(row))).collect();
            let lines = relying
                .map(|page| (page.title, Tone::Accent))
                .into_iter()
                .chain(worklist.iter().map(|it| (it.0.clone(), Tone::Text)));
            let (page, keep) =
                (lines.map(|line| vec![line]).collect(), Item::run("Keep the record", "", App::carry_on));
            let change = Item::run("Change it", "what relied on it becomes the worklist", move |app| {
                app.bible.worklist = worklist.clone();
                let amendment = amendment.clone().overriding();
                app.once_read(move |app, analysis| app.carry_out(&amendment, app.make(&amendment, &analysis)));
            });
            let intro = format!("Nothing is stored yet: {}.", clash.as_deref().unwrap_or("other facts rest on this"));
            app.open_aside(Dialog::menu("Change the record?", vec![change, keep], 0).introduced(&intro).showing(page));
        });
    }

    /// A passage counts as done once its words have changed.
    pub(super) fn show_worklist(&mut self) {
        self.once_read(|app, analysis| {
            let item = |(label, quote): &(String, Option<String>)| {
                let found = quote.as_ref().map(|quote| analysis.book.find_quote(quote).first().copied());
                let Some(Some(span)) = found else {
                    return Item::new(label, if quote.is_some() { "done" } else { "fact" }, Choice::Nothing);
                };
                let spot = Spot::of(&analysis.book, Passage::whole(span));
                Item::run(label, analysis.book.place(span), move |app| app.jump(spot.clone()))
            };
            let items: Vec<Item> = app.bible.worklist.iter().map(item).collect();
            let first = items.iter().position(|item| !matches!(item.choice, Choice::Nothing)).unwrap_or(0);
            app.open(Dialog::menu("Worklist", items, first));
        });
    }

    /// What an amendment does, and the story after it.
    fn make(&self, amendment: &Amendment, analysis: &Analysis) -> anyhow::Result<(String, Contents)> {
        let mut after = self.contents.clone();
        amendment.make(&mut after, analysis, self.paragraph()).map(|what| (what, after))
    }

    fn carry_out(&mut self, amendment: &Amendment, made: anyhow::Result<(String, Contents)>) {
        let (what, after) = match made {
            Ok(made) => made,
            Err(error) => {
                self.carry_on();
                return self.say(crate::manuscript::capitalise(&error.to_string()));
            }
        };
        let changed = Change::between(&self.contents, &after, what.clone()).files.into_keys();
        let page = changed
            .filter(|_| amendment.needs_preview())
            .flat_map(|name| difference::of(&name, self.contents.text(&name), after.text(&name)))
            .collect();
        let (revision, title, is_series) = (self.revision, what.clone(), matches!(amendment, Amendment::Series { .. }));
        let commit = move |app: &mut App| {
            let is_stale = app.revision != revision;
            let done = app.change(&what, |contents| {
                anyhow::ensure!(!is_stale, "The story changed meanwhile, so nothing was done. Try again.");
                *contents = after.clone();
                Ok(())
            });
            done.into_iter()
                .for_each(|()| app.say(format!("{what}: done. {} takes it back.", app.key_for(Action::Undo))));
            if is_series {
                app.wait_for(Awaited::Reload(None));
            }
            app.carry_on();
        };
        if amendment.needs_preview() {
            self.open_aside(
                Dialog::menu(
                    &title,
                    vec![Item::run("Make these changes", "", commit), Item::run("Cancel", "", App::carry_on)],
                    0,
                )
                .showing(page),
            )
        } else {
            commit(self)
        }
    }
}
