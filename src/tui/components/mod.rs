//! The parts of the workstation, one to a file.

pub mod amendments;
pub mod benchmarks;
pub mod bible_browser;
pub mod bible_forms;
pub mod brief_view;
pub mod card;
pub mod chapters;
pub mod completion;
pub mod contradictions;
mod contradictions_view;
pub mod cut_replies;
pub mod draft_pane;
mod draft_view;
mod drafting_steps;
pub mod export_form;
pub mod file_list;
mod gate_strip;
pub mod gates;
pub mod help;
pub mod history;
pub mod import_form;
pub mod insight_view;
pub mod journal;
mod journal_view;
pub mod model_reading;
pub mod model_setup;
pub mod move_line;
pub mod navigation;
pub mod own_editor;
pub mod passages;
pub mod play_settings;
pub mod preferences;
pub mod reader_pass;
pub mod safety;
pub mod search;
pub mod simple;
pub mod stopping;
pub mod triage;
pub mod vi;
pub mod welcome;
pub mod writer_settings;

use super::actions::Pane;
use super::component::{AnyComponent, PaneView};

macro_rules! components {
    ($($module:ident::$component:ident,)*) => {
        #[derive(Default)]
        pub struct Components {
            $(pub $module: $module::$component),*
        }

        impl Components {
            pub fn all(&self) -> impl IntoIterator<Item = &dyn AnyComponent> {
                [$(&self.$module as &dyn AnyComponent),*]
            }

            pub fn all_mut(&mut self) -> impl IntoIterator<Item = &mut dyn AnyComponent> {
                [$(&mut self.$module as &mut dyn AnyComponent),*]
            }
        }
    };
}

// Tab takes the panes in the order of this list.
components! {
    draft_pane::DraftPane,
    contradictions::Contradictions,
    journal::JournalPane,
    card::CardPane,
    amendments::Amendments,
    benchmarks::Benchmarks,
    bible_browser::BibleBrowser,
    bible_forms::BibleForms,
    brief_view::BriefView,
    chapters::Chapters,
    completion::Completion,
    cut_replies::CutReplies,
    export_form::ExportForm,
    file_list::FileList,
    gates::Gates,
    help::Help,
    history::History,
    import_form::ImportForm,
    insight_view::InsightView,
    model_reading::ModelReading,
    model_setup::ModelSetup,
    move_line::MoveLine,
    navigation::Navigation,
    own_editor::OwnEditor,
    passages::Passages,
    play_settings::PlaySettings,
    preferences::SettingKeys,
    reader_pass::ReaderPass,
    safety::Safety,
    search::Search,
    simple::Simple,
    stopping::Stopping,
    triage::Triage,
    vi::Vi,
    welcome::Welcome,
    writer_settings::WriterSettings,
}

impl Components {
    pub fn pane(&mut self, pane: Pane) -> Option<&mut dyn PaneView> {
        self.all_mut().into_iter().filter_map(|it| it.view()).find(|view| view.pane() == pane)
    }
}
