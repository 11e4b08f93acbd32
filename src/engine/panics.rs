//! Panics. Nothing is printed over the screen: whoever catches one saves the text first, and tells of it after.

use std::sync::Mutex;

static LAST: Mutex<String> = Mutex::new(String::new());

pub fn keep_quiet() {
    std::panic::set_hook(Box::new(|panic| {
        crate::log::note_panic(panic);
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        if let Ok(mut last) = LAST.lock() {
            *last = format!("{} at {place}", panic.payload_as_str().unwrap_or("a panic"));
        }
    }));
}

pub fn last() -> String {
    format!("an error of its own ({})", LAST.lock().map(|last| last.clone()).unwrap_or_default())
}

/// Lets the tests see what a panic costs. A release build has no such switch.
pub fn trip_on(typed: &str) {
    debug_assert!(std::env::var("THROUGHLINE_PANIC_ON").ok().as_deref() != Some(typed), "tripped on purpose");
}
