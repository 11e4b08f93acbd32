//! The pages that explain: keys, rules, problems and the doctor. And the log, for reporting a problem.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::check::{JUDGED, RULES, Rule};
use crate::doctor::{self, Remark};
use crate::engine::CANNOT_SEE;
use crate::manuscript::capitalise;
use crate::project::{KeymapName, Preferences};
use crate::tui::actions::{BINDINGS, Scope};
use crate::tui::command::Message;
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::examine::surroundings;

const INTRODUCTION: &str = "Type in the Draft; it saves itself. The State card and the Journal show what is true at \
                            the cursor. Contradictions are underlined, and listed with both passages.";
const VI_KEYS: &str = "
Vi keymap
  Modes           i a I A o O, v V, Esc. A “line” is a paragraph
  Moving          h j k l, w b e, W B E, 0 $, ( ), { }, gg G, f t F T ;
  Changing        d c y with a move or iw is ip i\" aw as, x s r ~ J D C, p P, .
  Other           u Ctrl+R, / n N *, :w :q :%s/old/new/
";

#[derive(Default)]
pub struct Help;

pub enum Msg {
    ShowKeys,
    ListRules,
    Explain(&'static Rule),
    Problems,
    Doctor,
    Examined(Vec<Remark>),
    KeepLog,
    LogStarted(PathBuf),
}

impl Message for Msg {}

impl Component for Help {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::ShowKeys => cx.open(keys(cx)),
            Msg::ListRules => {
                let item = |rule: &'static Rule| {
                    Item::new(
                        rule.summary,
                        if rule.is_judged() { "model" } else { rule.severity.key() },
                        Msg::Explain(rule),
                    )
                };
                let items = RULES.iter().copied().chain(JUDGED).map(item).collect();
                cx.open(Dialog::pick("Rules", items, 0).introduced(CANNOT_SEE));
            }
            Msg::Explain(rule) => cx.open(Dialog::page("Rule", &rule.explanation())),
            Msg::Problems => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                let problems = [analysis.problems(), cx.settings.preferences.warnings.clone()].concat().join("\n\n");
                let none = "None. The record and the settings were read whole.";
                cx.open(Dialog::page("Problems", if problems.is_empty() { none } else { &problems }));
            }
            Msg::Doctor => {
                let contents = cx.contents().clone();
                cx.on_store(move |store| {
                    let of_story = doctor::story(&store.folder().clone(), store.writer_if_open());
                    Ok(Msg::Examined([of_story, surroundings(contents.work().profile)].concat()))
                });
            }
            Msg::Examined(remarks) => {
                let line = |it: &Remark| format!("{}, {}: {}.", capitalise(it.part), it.health.key(), it.text);
                cx.open(Dialog::page("Doctor", &remarks.iter().map(line).collect::<Vec<_>>().join("\n\n")));
            }
            Msg::KeepLog => cx.on_store(|_| start_log().map(Msg::LogStarted)),
            Msg::LogStarted(path) => cx.alert = Some(format!("Until you quit, a log is kept in {}", path.display())),
        }
    }
}

fn start_log() -> Result<PathBuf> {
    let folder = Preferences::state_folder();
    let started = std::fs::create_dir_all(&folder).and_then(|()| crate::log::start(&folder.join("log.txt")));
    Ok(started.map_err(|error| anyhow!("cannot keep a log in {}: {error}", folder.display()))?.into())
}

fn keys(cx: &Context) -> Dialog {
    let vi_keys = if cx.settings.preferences.keymap == KeymapName::Vi { VI_KEYS } else { "" };
    let (mut text, mut scopes) = (format!("{INTRODUCTION}\n{vi_keys}"), vec![Scope::Everywhere, Scope::Typing]);
    if cx.focus.is_played {
        scopes.insert(0, Scope::Move);
    }
    scopes.extend(cx.focus.panes.iter().map(|pane| Scope::In(*pane)));
    scopes.extend([Scope::Bible, Scope::Search, Scope::Chapters, Scope::History]);
    for scope in scopes {
        text += &format!("\n{}\n", scope.title());
        for binding in BINDINGS {
            let key = cx.settings.keymap.key(binding.action);
            if binding.scope == scope && binding.action.suits(cx.focus.is_played) && !key.is_empty() {
                text += &format!("  {key:<14}  {}\n", binding.help);
            }
        }
    }
    Dialog::page("Help", &format!("{text}\n{CANNOT_SEE}"))
}
