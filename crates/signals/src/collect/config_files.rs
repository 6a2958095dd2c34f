//! Exact counts: lists every public config file, and parses each distinct one.
//!
//! A search reaches 1,000 results, so the files are listed in slices by size. Searching by file
//! costs the same however many servers there are.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::{ToSpan, civil::Date};
use serde::{Deserialize, Serialize};
use tooltally_census::store::Learned;
use tooltally_core::client_config::{self, Context};
use tooltally_core::{ServerId, Source};

use super::Result;
use super::batches::Batches;
use super::roster::Roster;
use super::run::{Job, Run};
use crate::github::{self, CodeFile, FILE_BATCH, Found, RESULT_CAP};

const LIST: Job = Job("searches for config files", Source::Github);
const READ: Job = Job("config files", Source::Github);

const BOOKMARK: &str = "config sweep";
const NAMES: [&str; 2] = ["mcp.json", ".mcp.json"];
/// Larger files are not indexed.
const MAX_FILE_BYTES: u32 = 384 << 10;
const DAYS_BETWEEN_SWEEPS: i32 = 30;
/// A longer path segment in a URL may be someone's API key, so such a URL is not stored.
const MAX_PLAIN_SEGMENT: usize = 19;

#[derive(Default, Serialize, Deserialize)]
struct Sweep {
    number: u32,
    /// The slices still to search, as a stack.
    pending: Vec<Slice>,
    /// The files that finished pages listed, and those that they could not reach.
    counted: u64,
    finished: Option<Date>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Slice {
    name: String,
    sizes: (u32, u32),
    page: u64,
    /// How many more files it is thought to hold.
    expected: u64,
}

pub(super) async fn sweep(run: &Run<'_>, roster: &Roster) -> Result {
    let mut sweep: Sweep = run.store.bookmark(BOOKMARK)?.unwrap_or_default();
    let next_sweep = sweep.finished.map(|day| day.saturating_add(DAYS_BETWEEN_SWEEPS.days()));
    if sweep.pending.is_empty() && next_sweep <= Some(run.today) {
        let sizes = (0, MAX_FILE_BYTES);
        let every_size = |name: &str| Slice { name: name.into(), sizes, page: 1, expected: 0 };
        sweep.pending.extend(NAMES.map(every_size));
        sweep.number += 1;
        sweep.counted = 0;
    }
    let mut is_readable = read_listed(run, roster).await?;
    while let Some(slice) = sweep.pending.pop() {
        run.expect(LIST, 1);
        let Slice { name, sizes: (least, most), page, .. } = &slice;
        let query = format!("filename:{name} size:{least}..{most}");
        let found = match github::search_code(run.http, &query, *page).await {
            Ok(found) => found,
            Err(error) => {
                run.failed(LIST, &error);
                return run.keep(LIST, 1, &[]);
            }
        };
        sweep.advance(slice, &found);
        let files = found.items.into_iter().filter(|file| NAMES.contains(&file_name(file)));
        let learned: Vec<_> = files.map(|file| Learned::ConfigFile(file, sweep.number)).collect();
        run.keep(LIST, 1, &learned)?;
        if sweep.pending.is_empty() {
            run.store.forget_config_files_before(sweep.number)?;
            sweep.finished = Some(run.today);
        }
        let expected = sweep.pending.iter().map(|slice| slice.expected);
        let total = expected.fold(sweep.counted, u64::saturating_add);
        run.store.set_config_coverage(total, sweep.finished)?;
        run.store.set_bookmark(BOOKMARK, &sweep)?;
        is_readable = is_readable && read_listed(run, roster).await?;
    }
    Ok(())
}

impl Sweep {
    fn advance(&mut self, slice: Slice, found: &Found<CodeFile>) {
        let (least, most) = slice.sizes;
        if found.total > RESULT_CAP && least < most && slice.page == 1 {
            let middle = least.midpoint(most);
            let half = |sizes| Slice { sizes, expected: found.total / 2, ..slice.clone() };
            return self.pending.extend([half((middle + 1, most)), half((least, middle))]);
        }
        // A search for one name may find the other's files too, which are counted under their own.
        let listed = found.items.iter().filter(|file| file_name(file) == slice.name).count() as u64;
        let before = if slice.page == 1 { found.total } else { slice.expected };
        let expected = before.saturating_sub(found.items.len() as u64 + found.private);
        self.counted += listed;
        match found.next {
            Some(page) => self.pending.push(Slice { page, expected, ..slice }),
            None => self.counted = self.counted.saturating_add(expected),
        }
    }
}

/// Reads the listed files that are new, and returns whether all of them could be read.
async fn read_listed(run: &Run<'_>, roster: &Roster) -> Result<bool> {
    let (mut after, mut all_read) = (String::new(), true);
    loop {
        let unread = run.store.unread_config_files(&after, 1000)?;
        let Some(last) = unread.last() else { return Ok(all_read) };
        after.clone_from(&last.blob);
        run.expect(READ, unread.len());
        let mut batches = Batches::new(&unread, FILE_BATCH);
        while let Some(batch) = batches.next() {
            let files: Vec<_> =
                batch.iter().map(|file| (&file.repository, file.blob.as_str())).collect();
            let answer = github::blobs(run.http, &files).await;
            let Some(answers) = batches.settle(batch, answer) else { continue };
            let mut learned = Vec::new();
            for (file, answer) in batch.iter().zip(answers) {
                match answer {
                    Ok(text) => {
                        let servers = text.map_or(Vec::new(), |text| servers(&text, file, roster));
                        learned.push(Learned::ConfigBlob(file.blob.clone(), servers));
                    }
                    Err(error) => {
                        run.failed(READ, &error);
                        all_read = false;
                    }
                }
            }
            run.keep(READ, batch.len(), &learned)?;
        }
    }
}

/// The servers that a file starts. One that is not a valid config starts none.
fn servers(text: &str, file: &CodeFile, roster: &Roster) -> Vec<ServerId> {
    let context = Context { path: Some(Path::new(&file.path)), ..Context::default() };
    let entries =
        client_config::read(text.as_bytes(), &context).map_or(Vec::new(), |config| config.entries);
    let enabled = entries.into_iter().filter(|entry| !entry.disabled);
    let ids = enabled.filter_map(|entry| {
        let server = entry.server.ok()?;
        // A package with a range of versions has an id, and no target.
        server.target().map(|target| target.public_id()).or_else(|| server.id()?.parse().ok())
    });
    let is_safe_to_keep = |id: &ServerId| {
        let mut segments = id.as_str().split('/').skip(3);
        roster.servers.contains(id) || segments.all(|segment| segment.len() <= MAX_PLAIN_SEGMENT)
    };
    ids.filter(is_safe_to_keep).collect::<BTreeSet<_>>().into_iter().collect()
}

fn file_name(file: &CodeFile) -> &str {
    file.path.rsplit('/').next().unwrap_or_default()
}
