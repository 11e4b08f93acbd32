//! For a key that needs no state and no dialog of its own. Its row in the table of actions names a function.

use crate::tui::command::Message;
use crate::tui::component::Component;
use crate::tui::context::Context;

#[derive(Default)]
pub struct Simple;

pub struct Call(pub fn(&mut Context));

impl Message for Call {}

impl Component for Simple {
    type Msg = Call;

    fn update(&mut self, call: &Call, cx: &mut Context) {
        call.0(cx);
    }
}
