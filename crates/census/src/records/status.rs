//! The verdict on a server, from all its checks.

use jiff::civil::Date;
use tooltally_core::closed_list;

use crate::{Outcome, Reason};

/// Days with a failure before a server is called broken, since a single failure is often transient.
const STRIKES: usize = 3;

closed_list! {
    /// What the checks of a server add up to. Better ones sort first.
    pub enum Status {
        /// It completed a handshake when it was last checked.
        Working = "working",
        /// It runs, and asks for a key, argument or setting.
        NeedsKey = "needs_key",
        /// Its last check got no answer, which is not yet evidence that it is broken.
        Unconfirmed = "unconfirmed",
        /// It failed on three different days, with no answer between.
        NotAnswering = "not_answering",
        /// It ships only in forms that are not started here, such as an image or a repository.
        LocalInstall = "local_install",
        /// No check has learned anything about it yet.
        Untested = "untested",
    }
}

impl Status {
    /// Judges one target from its checks, newest first.
    ///
    /// Errors of ours and skipped checks neither add a strike nor clear one.
    ///
    /// ```
    /// # use jiff::civil::date;
    /// # use tooltally_census::{Reason::*, Status};
    /// let checks = [(4, Crashed), (3, RateLimited), (2, Crashed), (1, Silent)];
    /// let checks = checks.map(|(day, reason)| (date(2027, 1, day), reason));
    /// assert_eq!(Status::of(checks), Status::NotAnswering);
    /// assert_eq!(Status::of(checks[..3].iter().copied()), Status::Unconfirmed);
    /// ```
    pub fn of(newest_first: impl IntoIterator<Item = (Date, Reason)>) -> Self {
        let mut verdict = Verdict::default();
        newest_first.into_iter().for_each(|(day, reason)| verdict.add_earlier(day, reason));
        verdict.status
    }
}

/// Computes a status from checks, which are added newest first.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Verdict {
    pub status: Status,
    strikes: usize,
    last_strike: Option<Date>,
    settled: bool,
}

impl Default for Verdict {
    fn default() -> Self {
        Self { status: Status::Untested, strikes: 0, last_strike: None, settled: false }
    }
}

impl Verdict {
    pub(crate) fn add_earlier(&mut self, day: Date, reason: Reason) {
        if self.settled {
            return;
        }
        let answer = match reason.outcome() {
            Outcome::Worked | Outcome::Partial => Status::Working,
            Outcome::NeedsConfig => Status::NeedsKey,
            Outcome::Error | Outcome::Skipped => {
                if matches!(reason, Reason::ServesHttp | Reason::UnsupportedForm) {
                    self.status = self.status.min(Status::LocalInstall);
                }
                return;
            }
            _ => {
                if reason.counts_against() && self.last_strike.replace(day) != Some(day) {
                    self.strikes += 1;
                }
                self.settled = self.strikes == STRIKES;
                self.status = if self.settled { Status::NotAnswering } else { Status::Unconfirmed };
                return;
            }
        };
        self.settled = true;
        if self.status != Status::Unconfirmed {
            self.status = answer;
        }
    }
}
