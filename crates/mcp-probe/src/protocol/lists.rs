//! Fetching lists page by page.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;
use tooltally_core::{Item, ListResult, Reason};

use super::channel::{Channel, Failure};
use super::items::{self, Flaws, Kind};
use super::limits;
use super::message::{self, RpcError, present};
use super::session::{Era, Next, Session};

const EMPTY_CURSOR: &str = r#""""#;

/// One list, as far as it got.
#[derive(Default)]
pub(super) struct List {
    pub kind: Kind,
    /// `None` until a page has come.
    pub items: Option<Vec<Item>>,
    /// Why it is not whole.
    pub failure: Option<Failure>,
    pending: Option<u64>,
    /// Whether the pending page was asked for with an empty cursor, which may have meant "done".
    tentative: bool,
    cursors: HashSet<String>,
    /// Where the first entry of each name is.
    keys: HashMap<String, usize>,
    flaws: Flaws,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<'a> {
    #[serde(borrow)]
    tools: Option<&'a RawValue>,
    resources: Option<&'a RawValue>,
    resource_templates: Option<&'a RawValue>,
    prompts: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    next_cursor: Option<&'a RawValue>,
}

/// Fetches lists side by side, until all have ended or the deadline has passed.
pub(super) async fn fetch<C: Channel>(
    session: &mut Session<'_, C>,
    era: &Era,
    lists: &mut [List],
    deadline: Instant,
) {
    for list in lists.iter_mut() {
        list.pending = Some(session.request(era, list.kind.method(), ""));
    }
    let mut ending = None;
    while ending.is_none() && lists.iter().any(|list| list.pending.is_some()) {
        match session.next(deadline).await {
            Next::Answer(id, answer) => {
                if let Some(list) = lists.iter_mut().find(|list| list.pending == Some(id)) {
                    list.pending = list.take(session, answer).map(|cursor| {
                        session.request(era, list.kind.method(), &format!(r#""cursor":{cursor}"#))
                    });
                }
            }
            Next::Lost(failure) => ending = Some(failure),
            Next::TimedOut => {}
        }
        if ending.is_none() && Instant::now() >= deadline {
            let said = session.stray_error.take().map(|error| format!("; it said: {error}"));
            let detail = format!("no answer in time{}", said.unwrap_or_default());
            ending = Some(Failure::new(Reason::Silent, detail));
        }
    }
    for list in lists {
        if list.pending.take().is_some() {
            list.failure = ending.clone();
        }
        session.warnings.extend(list.flaws.warnings(list.kind));
    }
}

impl List {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(super) fn result(&self) -> ListResult {
        match (&self.items, self.failure.as_ref().map(Failure::code)) {
            (None, None) => ListResult::NotAsked,
            (Some(_), None) => ListResult::Listed,
            (Some(_), Some(_)) => ListResult::CutShort,
            (None, Some(Some(RpcError::METHOD_NOT_FOUND))) => ListResult::Unsupported,
            (None, Some(_)) => ListResult::Failed,
        }
    }

    /// Takes in an answer, and returns the cursor of the page to ask for next, as JSON.
    fn take<C: Channel>(
        &mut self,
        session: &mut Session<'_, C>,
        answer: Result<String, Failure>,
    ) -> Option<String> {
        let method = self.kind.method();
        match answer.and_then(|result| self.add_page(session, &result)) {
            Ok(cursor) => return cursor,
            Err(failure) if self.tentative && says_done(&failure) => session.warn(format!(
                "{method}: an empty `nextCursor` ends the list, which makes some clients loop"
            )),
            Err(failure) => self.failure = Some(failure),
        }
        None
    }

    fn add_page<C: Channel>(
        &mut self,
        session: &mut Session<'_, C>,
        result: &str,
    ) -> Result<Option<String>, Failure> {
        let method = self.kind.method();
        let malformed = || Failure::new(Reason::NotMcp, "the answer holds no list");
        let page: Page = message::object(result).ok_or_else(malformed)?;
        let entries = match self.kind {
            Kind::Tools => page.tools,
            Kind::Resources => page.resources,
            Kind::Templates => page.resource_templates,
            Kind::Prompts => page.prompts,
        };
        let room = limits::ITEMS - self.items.as_ref().map_or(0, Vec::len);
        let entries = entries.and_then(|raw| message::array(raw.get(), room + 1));
        let entries = entries.ok_or_else(malformed)?;
        self.add_entries(&entries[..entries.len().min(room)])?;
        if entries.len() > room {
            return Err(over_limit(format!("more than {} entries", limits::ITEMS)));
        }

        let Some(cursor) = page.next_cursor.map(RawValue::get) else { return Ok(None) };
        if !cursor.starts_with('"') {
            session
                .warn_of_strict_clients(&format!("{method}: `nextCursor` is null or not a string"));
            if cursor.parse::<f64>().is_err() {
                return Ok(None);
            }
        }
        self.tentative = cursor == EMPTY_CURSOR;
        if !self.cursors.insert(cursor.to_owned()) {
            return Err(Failure::new(Reason::NotMcp, "its pages go round in a circle"));
        }
        if self.cursors.len() >= limits::PAGES {
            return Err(over_limit(format!("more than {} pages", limits::PAGES)));
        }
        Ok(Some(cursor.to_owned()))
    }

    fn add_entries(&mut self, entries: &[&RawValue]) -> Result<(), Failure> {
        let mut reviewed = Vec::with_capacity(entries.len());
        for &entry in entries {
            if message::is_within_limits(entry.get()) {
                reviewed.push((entry, items::review(self.kind, entry.get())));
            } else {
                self.failure = Some(over_limit(format!(
                    "an entry with more than {} levels or {} values was left out",
                    limits::ITEM_DEPTH,
                    limits::ITEM_VALUES
                )));
            }
        }
        let items = self.items.get_or_insert_default();
        let earlier = items.len();
        let mut keys = reviewed.iter().filter_map(|(_, review)| review.key.as_ref()).peekable();
        // By name, since a page that is served again may differ in order or in a timestamp.
        if keys.peek().is_some() && keys.all(|key| self.keys.contains_key(key)) {
            return Err(Failure::new(Reason::NotMcp, "it repeats a page"));
        }
        for (entry, review) in reviewed {
            let item = Item::from(entry.to_owned());
            let key = review.key.as_deref();
            match key.and_then(|key| self.keys.get(key)) {
                Some(&first) if first < earlier && items[first] == item => continue,
                Some(_) => self.flaws.note("named like an earlier one", key),
                None => {}
            }
            review.flaws.into_iter().for_each(|flaw| self.flaws.note(flaw, key));
            if let Some(key) = review.key {
                self.keys.entry(key).or_insert(items.len());
            }
            items.push(item);
        }
        Ok(())
    }
}

/// Whether the answer to an empty cursor shows that there was no further page.
fn says_done(failure: &Failure) -> bool {
    matches!(failure.reason, Reason::NotMcp | Reason::HandshakeRefused | Reason::HttpStatus)
}

fn over_limit(detail: String) -> Failure {
    Failure::new(Reason::OverLimit, detail)
}
