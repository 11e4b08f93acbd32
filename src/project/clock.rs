//! The time, as it is stored and as it is told to the author.

use std::time::{SystemTime, UNIX_EPOCH};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

fn local(time: u64) -> ZonedDateTime {
    Timestamp::from_second(time.cast_signed()).unwrap_or_default().to_zoned_datetime(TimeZone::system())
}

/// "2031-03-09", where the author is.
pub fn today() -> String {
    local(now()).date().to_string()
}

/// "today 14:02", "9 Mar 14:02" or "9 Mar 2030".
pub fn when(time: u64) -> String {
    let (then, now) = (local(time), local(now()));
    let format = if then.date() == now.date() {
        "today %H:%M"
    } else if then.year() == now.year() {
        "%-d %b %H:%M"
    } else {
        "%-d %b %Y"
    };
    then.strftime(format).to_string()
}

/// "2:07".
pub fn lasting(time: std::time::Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}

/// "2031-03-09T14:02:00Z".
pub fn universal() -> String {
    Timestamp::from_second(now().cast_signed()).unwrap_or_default().to_string()
}
