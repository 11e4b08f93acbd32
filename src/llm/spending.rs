//! One log of what every request cost, and the caps that are held against it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, Semaphore};

use super::{Failure, FailureKind, Profile};
use crate::manuscript::{counted, grouped};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub requests: usize,
    /// Tokens, with those that the server had cached among them.
    pub sent: usize,
    pub cached: usize,
    /// Tokens written to the server's cache, which cost a quarter more.
    #[serde(skip)]
    pub stored: usize,
    pub received: usize,
    /// `None` where no profile has prices.
    pub cost: Option<f64>,
    /// Some server gave no count, so ours stands in.
    pub estimated: bool,
}

impl std::ops::Add for Usage {
    type Output = Usage;

    fn add(self, other: Usage) -> Usage {
        Usage {
            requests: self.requests.saturating_add(other.requests),
            sent: self.sent.saturating_add(other.sent),
            cached: self.cached.saturating_add(other.cached),
            stored: self.stored.saturating_add(other.stored),
            received: self.received.saturating_add(other.received),
            cost: self.cost.into_iter().chain(other.cost).reduce(|a, b| a + b),
            estimated: self.estimated || other.estimated,
        }
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Usage>>(all: I) -> Usage {
        all.fold(Usage::default(), |total, it| total + it)
    }
}

impl Usage {
    pub fn priced(self, profile: &Profile) -> Usage {
        let cost = profile.price_in.or(profile.price_out).map(|_| {
            let (input, output) = (profile.price_in.unwrap_or(0.0), profile.price_out.unwrap_or(0.0));
            let fresh = self.sent.saturating_sub(self.cached) as f64 + self.stored as f64 / 4.0;
            (fresh * input + self.cached as f64 * profile.price_cached.unwrap_or(input) + self.received as f64 * output)
                / 1e6
        });
        Usage { cost, ..self }
    }

    pub fn tokens(&self) -> usize {
        self.sent.saturating_add(self.received)
    }

    /// "12,400 tokens, $0.05".
    pub fn short(&self) -> String {
        format!("{}{}", counted(self.tokens(), "token"), self.price())
    }

    fn price(&self) -> String {
        self.cost.map_or(String::new(), |cost| format!(", ${cost:.*}", if cost < 0.1 { 4 } else { 2 }))
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (requests, about) = (counted(self.requests, "request"), if self.estimated { "about " } else { "" });
        let cached = if self.cached > 0 { format!(" ({} cached)", grouped(self.cached)) } else { String::new() };
        let (sent, received) = (counted(self.sent, "token"), grouped(self.received));
        write!(out, "{requests}, {about}{sent} sent{cached} and {received} received{}", self.price())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Caps {
    pub cost: Option<f64>,
    pub tokens: Option<usize>,
}

impl Caps {
    /// The cap that a total would pass.
    fn passed_by(self, total: Usage) -> Option<String> {
        let cost =
            self.cost.filter(|cap| total.cost.unwrap_or(0.0) > *cap || cap.is_nan()).map(|cap| format!("${cap}"));
        cost.or(self.tokens.filter(|cap| total.tokens() > *cap).map(|cap| counted(cap, "token")))
    }
}

#[derive(Serialize, Deserialize)]
struct Line {
    day: String,
    #[serde(default)]
    role: String,
    #[serde(default)]
    model: String,
    #[serde(flatten)]
    usage: Usage,
}

/// Shared by every role in a run, and through its files by every process.
pub struct Meter {
    /// Has a file of JSON lines for each month.
    folder: PathBuf,
    today: fn() -> String,
    daily: Caps,
    pub for_this_run: Cell<Caps>,
    run: Cell<Usage>,
    /// What the log could not take, which still counts against the day.
    unlogged: Cell<Usage>,
    under_way: RefCell<Vec<Rc<UnderWay>>>,
    ended: Notify,
    notes: RefCell<Vec<String>>,
    /// The notes that are about what was cut from a reply.
    remarks: RefCell<Vec<String>>,
    queues: RefCell<BTreeMap<String, Arc<Semaphore>>>,
}

struct UnderWay {
    /// What it may come to.
    reserved: Usage,
    /// `None` until the server has taken it.
    used: Cell<Option<Usage>>,
}

/// One request's place under the caps. It is logged when dropped, so a cancelled request counts too.
pub struct Tab<'a> {
    meter: &'a Meter,
    profile: &'a Profile,
    role: &'static str,
    own: Rc<UnderWay>,
}

impl Meter {
    pub fn new(folder: PathBuf, today: fn() -> String, daily: Caps) -> Meter {
        let (for_this_run, run, unlogged, under_way, ended, notes, remarks, queues) = Default::default();
        Meter { folder, today, daily, for_this_run, run, unlogged, under_way, ended, notes, remarks, queues }
    }

    /// Bounds the requests that a server has at once from all of a run's models, by the first profile to name it.
    pub fn queue(&self, profile: &Profile) -> Arc<Semaphore> {
        self.queues
            .borrow_mut()
            .entry(profile.host())
            .or_insert_with(|| Semaphore::new(profile.at_once()).into())
            .clone()
    }

    /// With the requests under way, as far as they have got.
    pub fn this_run(&self) -> Usage {
        self.run.get() + self.under_way.borrow().iter().filter_map(|it| it.used.get()).sum()
    }

    /// Something to tell the user, once.
    pub fn note(&self, note: String) {
        let mut notes = self.notes.borrow_mut();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn remark_on_reply(&self, remark: String) {
        self.remarks.borrow_mut().push(remark.clone());
        self.note(remark);
    }

    pub fn remarks_on_replies(&self) -> Vec<String> {
        self.remarks.borrow().clone()
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }

    fn log_of(&self, day: &str) -> PathBuf {
        self.folder.join(format!("{}.jsonl", day.rsplit_once('-').map_or(day, |(month, _)| month)))
    }

    /// Each request of this month: its day, role, model and usage.
    pub fn this_month(&self) -> Vec<(String, String, String, Usage)> {
        let log = std::fs::read(self.log_of(&(self.today)())).unwrap_or_default();
        let lines = log.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Line>(line).ok());
        lines.map(|it| (it.day, it.role, it.model, it.usage)).collect()
    }

    fn spent_today(&self) -> Usage {
        let today = (self.today)();
        self.this_month().into_iter().filter(|it| it.0 == today).map(|it| it.3).sum::<Usage>() + self.unlogged.get()
    }

    /// Requests under way seldom use all that they have reserved, so a cap is only met once they have ended.
    pub(super) async fn open<'a>(
        &'a self,
        profile: &'a Profile,
        role: &'static str,
        most: Usage,
    ) -> Result<Tab<'a>, Failure> {
        loop {
            match self.reserve(profile, role, most) {
                Err(_) if !self.under_way.borrow().is_empty() => self.ended.notified().await,
                outcome => return outcome,
            }
        }
    }

    fn reserve<'a>(&'a self, profile: &'a Profile, role: &'static str, most: Usage) -> Result<Tab<'a>, Failure> {
        let (reserved, run_caps) = (most.priced(profile), self.for_this_run.get());
        if reserved.cost.is_none() && self.daily.cost.or(run_caps.cost).is_some() && !profile.is_local() {
            self.note(format!("the profile “{}” has no prices, so a cap on cost cannot hold it", profile.name));
        }
        let ahead = self.under_way.borrow().iter().map(|it| it.reserved).sum::<Usage>() + reserved;
        let daily = (self.daily != Caps::default()).then(|| self.daily.passed_by(self.spent_today() + ahead)).flatten();
        let daily = daily
            .map(|cap| format!("the daily cap of {cap}. Raise it under [models] in your config, or go on tomorrow"));
        let advice = match run_caps.passed_by(reserved) {
            Some(_) => format!("Raise it: that request alone may take {}", reserved.short()),
            None => "Run it again to go on".into(),
        };
        let own = run_caps.passed_by(self.run.get() + ahead).map(|cap| format!("this run's cap of {cap}. {advice}"));
        if let Some(cap) = daily.or(own) {
            return Err(Failure::new(FailureKind::Capped, format!("the next request could pass {cap}")));
        }
        let own = Rc::new(UnderWay { reserved, used: Cell::new(None) });
        self.under_way.borrow_mut().push(own.clone());
        Ok(Tab { meter: self, profile, role, own })
    }

    fn log(&self, line: &Line) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = std::fs::File::options().create(true).append(true).open(self.log_of(&line.day))?;
        file.write_all((serde_json::to_string(line)? + "\n").as_bytes())
    }
}

impl Tab<'_> {
    pub fn count(&self, so_far: Usage) {
        self.own.used.set(Some(so_far.priced(self.profile)));
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        let meter = self.meter;
        meter.under_way.borrow_mut().retain(|it| !Rc::ptr_eq(it, &self.own));
        meter.ended.notify_waiters();
        let Some(usage) = self.own.used.get() else { return };
        meter.run.set(meter.run.get() + usage);
        let line = Line { day: (meter.today)(), role: self.role.into(), model: self.profile.model.clone(), usage };
        if let Err(error) = meter.log(&line) {
            meter.unlogged.set(meter.unlogged.get() + usage);
            meter.note(format!("cannot write the spending log in {}: {error}", meter.folder.display()));
        }
    }
}
