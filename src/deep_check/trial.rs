//! Trying a profile out, and telling what has been spent.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use super::roles;
use crate::llm::{Client, Failure, Memory, Meter, Profile, Request, Usage};
use crate::manuscript::{grouped, one_line};
use crate::models::Model;

/// How a profile that can write fared.
pub struct Trial {
    pub said: String,
    pub can_judge: bool,
}

/// A trial is always asked afresh.
struct NoMemory;

impl Memory for NoMemory {
    fn recall(&self, _: &str) -> Option<String> {
        None
    }

    fn keep(&self, _: &str, _: &str) {}
}

/// Asks for a word and then for a verdict of the judge's, with nothing of any story in either.
pub async fn try_out(profile: &Profile, meter: Rc<Meter>) -> Result<Trial, Failure> {
    let (started, client) = (Instant::now(), Client::connect(profile, meter).await?);
    let request = Request {
        role: "trial",
        system: "Answer in one word.".into(),
        turns: vec!["What do you call a very long story in prose?".into()],
        schema: None,
        reply_room: 200,
    };
    let said = client.send(&request, &mut |_| {}).await?.text;
    let (said, seconds) = (one_line(&said[..said.floor_char_boundary(40)]), started.elapsed().as_secs_f32());
    let size = grouped(client.context());
    let said = format!("{} answered “{said}” in {seconds:.1} s. Its context is {size} tokens", profile.model);
    Ok(match roles::try_judging(Model { client: &client, memory: &NoMemory }).await {
        Ok(()) => Trial { said: format!("{said}. It can give a judge's verdict"), can_judge: true },
        Err(failure) => Trial { said: format!("{said}. It cannot be the judge: {failure}"), can_judge: false },
    })
}

/// This month's use, a line for each day, role and model, the latest day first.
pub fn spending(meter: &Meter) -> Vec<String> {
    let mut totals: BTreeMap<(std::cmp::Reverse<String>, String, String), Usage> = BTreeMap::new();
    for (day, role, model, usage) in meter.this_month() {
        let total = totals.entry((std::cmp::Reverse(day), role, model)).or_default();
        *total = *total + usage;
    }
    let lines =
        totals.iter().map(|((day, role, model), usage)| one_line(&format!("{} {role}, {model}: {usage}", day.0)));
    std::iter::once(format!("This month: {}.", totals.values().copied().sum::<Usage>())).chain(lines).collect()
}
