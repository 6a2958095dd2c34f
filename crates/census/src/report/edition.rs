//! Which version is being published, and how far back it reaches.

use jiff::{Span, Timestamp, civil::Date};

use super::{Options, error::Result};
use crate::{files::Month, store::Store, utc_day};

pub(super) struct Edition {
    pub version: Date,
    pub published_at: Timestamp,
    /// The first month that is kept, when there is a limit.
    pub history_from: Option<Month>,
    /// The versions of earlier days, oldest first.
    pub earlier: Vec<(Date, Timestamp)>,
}

impl Edition {
    pub(super) fn new(store: &Store, options: &Options) -> Result<Self> {
        let mut earlier = store.versions()?;
        let now = Timestamp::from_second(options.now.as_second()).unwrap_or(options.now);
        // An earlier day never changes, so a clock that has gone back publishes the newest again.
        let ahead = earlier.last().filter(|(day, _)| *day > utc_day(now));
        let published_at = ahead.map_or(now, |(_, published_at)| *published_at);
        let version = utc_day(published_at);
        earlier.retain(|(day, _)| *day < version);
        // A limit that reaches back past the calendar is no limit.
        let history_from = options.keep_months.and_then(|months| {
            let back = Span::new().try_months(months.get() - 1).ok()?;
            version.checked_sub(back).ok().filter(|day| day.year() > 0).map(Month::from)
        });
        Ok(Self { version, published_at, history_from, earlier })
    }

    /// Whether a month's history is published.
    pub(super) fn keeps(&self, month: Month) -> bool {
        self.history_from.is_none_or(|first| month >= first)
    }
}
