//! Stopping a model's task.

use super::model_reading;
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::tasks::WhileWaiting;

#[derive(Default)]
pub struct Stopping;

impl Component for Stopping {
    type Msg = WhileWaiting;

    fn update(&mut self, msg: &WhileWaiting, cx: &mut Context) {
        match msg {
            WhileWaiting::Stop => cx.tasks.stop(),
            WhileWaiting::GiveUp(id) => cx.tasks.stop_one(*id),
            WhileWaiting::QueueDeepCheck => cx.send(model_reading::Msg::AskToStudy { judges: true }),
        }
    }

    fn offers(&self, _msg: &WhileWaiting, cx: &Context) -> bool {
        cx.tasks.running.is_some()
    }
}
