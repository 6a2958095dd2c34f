//! The search index: small scripts, because a page opened from disk may load those but not fetch.
//!
//! `index.js` says where each shard begins. `t<n>.js` holds a range of sorted terms with the
//! documents that have them, and `d<n>.js` a range of documents. A prefix that would span too much
//! has one merged list, so any query loads a few shards and still finds every match.

mod terms;

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

const TERM_SHARD_BYTES: usize = 24_000;
const DOCUMENT_SHARD_BYTES: usize = 10_000;
/// A prefix gets a merged list when the terms under it take about this much.
const MERGE_FROM_BYTES: usize = 32_000;
const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// A match weighs one less when the query is only the beginning of the term.
const IN_NAME: u32 = 6;
const IN_TOOL: u32 = 4;
const IN_DESCRIPTION: u32 = 2;
const WEIGHTS: u32 = 8;

/// One page that can be found.
#[derive(Debug, Default)]
pub(super) struct Document {
    pub path: String,
    pub title: String,
    /// The id first, then any other names that it goes by.
    pub names: Vec<String>,
    pub description: String,
    pub tone: &'static str,
    pub label: &'static str,
    /// A few figures, already written out.
    pub facts: String,
    pub tools: Vec<String>,
}

/// A document's number times [`WEIGHTS`], plus the weight of its match.
type Posting = u32;

/// A term, its postings, and 1 if they cover every term that begins with it.
type Row = (String, String, u8);

/// Returns the index's version, and each file's name and text. Among equal matches, earlier
/// documents are shown first.
pub(super) fn build(documents: &[Document]) -> (String, Vec<(String, String)>) {
    let rows = rows(&postings(documents));
    let term_shards = shards(rows.par_iter().map(json).collect(), TERM_SHARD_BYTES);
    let document_shards = shards(documents.par_iter().map(shown).collect(), DOCUMENT_SHARD_BYTES);

    let mut hash = Sha256::new();
    term_shards.iter().chain(&document_shards).for_each(|(_, text)| hash.update(text));
    let version = hex::encode(&hash.finalize()[..6]);
    let index = json(&serde_json::json!({
        "terms": term_shards.iter().map(|(first, _)| &rows[*first].0).collect::<Vec<_>>(),
        "documents": document_shards.iter().map(|(first, _)| first).collect::<Vec<_>>(),
    }));

    let script = |name: String, data: &str| {
        (format!("{name}.js"), format!("tooltallyShard(\"{version}\",\"{name}\",{data});\n"))
    };
    let mut files = vec![script("index".to_owned(), &index)];
    for (kind, shards) in [('t', term_shards), ('d', document_shards)] {
        let numbered = shards.into_iter().enumerate();
        files.extend(numbered.map(|(number, (_, data))| script(format!("{kind}{number}"), &data)));
    }
    (version, files)
}

fn json(value: &impl Serialize) -> String {
    // Only strings, numbers and lists of them are passed, which cannot fail.
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}

fn shown(document: &Document) -> String {
    let Document { path, title, names, description, tone, label, facts, tools } = document;
    let line = tooltally_census::text::one_line;
    let id = names.first().map_or(String::new(), |id| line(id, 120));
    let tools: Vec<_> = tools.iter().map(|name| line(name, 80)).collect();
    json(&(path, line(title, 120), id, line(description, 160), tone, label, facts, tools))
}

/// Every term in order, with the documents that have it in order.
fn postings(documents: &[Document]) -> Vec<(String, Vec<Posting>)> {
    let mut index = HashMap::<String, Vec<Posting>>::new();
    for (number, document) in (0..).zip(documents) {
        // Fields go from the heaviest down, so a document's first posting is its best.
        let mut add = |term: String, weight| {
            let list = index.entry(term).or_default();
            if list.last().is_none_or(|last| last / WEIGHTS != number) {
                list.push(number * WEIGHTS + weight);
            }
        };
        let names = document.names.iter().chain([&document.title]).map(|name| (name, IN_NAME));
        for (name, weight) in names.chain(document.tools.iter().map(|name| (name, IN_TOOL))) {
            terms::each_word(name, |term| add(term, weight));
            add(terms::term(name), weight);
        }
        // Many tools have their product's name in front, as in `tracker_create_issue`.
        for (_, rest) in document.tools.iter().filter_map(|name| name.split_once(['_', '-', '.'])) {
            add(terms::term(rest), IN_TOOL);
        }
        terms::each_word(&document.description, |term| add(term, IN_DESCRIPTION));
    }
    index.remove("");
    let mut sorted: Vec<_> = index.into_iter().collect();
    sorted.par_sort_unstable();
    sorted
}

fn rows(terms: &[(String, Vec<Posting>)]) -> Vec<Row> {
    let mut bytes_before = vec![0];
    for (term, list) in terms {
        bytes_before.push(bytes_before[bytes_before.len() - 1] + term.len() + 3 * list.len() + 10);
    }
    let rows_from = |(first, (term, list)): (usize, &(String, Vec<Posting>))| {
        let previous = first.checked_sub(1).map_or("", |before| &terms[before].0);
        let mut rows = Vec::new();
        let prefixes = term.char_indices().map(|(at, c)| &term[..at + c.len_utf8()]);
        for prefix in prefixes.filter(|prefix| !previous.starts_with(prefix)) {
            let end = first + terms[first..].partition_point(|(term, _)| term.starts_with(prefix));
            if bytes_before[end] - bytes_before[first] < MERGE_FROM_BYTES {
                rows.push((term.clone(), encode(list), 0));
                break;
            }
            rows.push((prefix.to_owned(), encode(&merge(prefix, &terms[first..end])), 1));
        }
        rows
    };
    terms.par_iter().enumerate().flat_map_iter(rows_from).collect()
}

/// Each document's best match among terms that begin with `prefix`.
fn merge(prefix: &str, terms: &[(String, Vec<Posting>)]) -> Vec<Posting> {
    let mut merged = Vec::new();
    for (term, list) in terms {
        merged.extend(list.iter().map(|posting| posting - u32::from(term != prefix)));
    }
    merged.sort_unstable_by_key(|posting| (posting / WEIGHTS, WEIGHTS - posting % WEIGHTS));
    merged.dedup_by_key(|posting| *posting / WEIGHTS);
    merged
}

/// Writes each posting relative to the document before, five bits to a character, lowest first.
/// The sixth bit says that more follow.
fn encode(postings: &[Posting]) -> String {
    let (mut text, mut base) = (String::new(), 0);
    for posting in postings {
        let mut rest = (posting - base) as usize;
        base = posting - posting % WEIGHTS;
        while rest >= 32 {
            text.push(DIGITS[32 + rest % 32].into());
            rest /= 32;
        }
        text.push(DIGITS[rest].into());
    }
    text
}

/// Packs JSON values into arrays of about `bytes`, each with the position of its first value.
fn shards(values: Vec<String>, bytes: usize) -> Vec<(usize, String)> {
    let mut shards: Vec<(usize, String)> = Vec::new();
    for (position, value) in values.into_iter().enumerate() {
        match shards.last_mut() {
            Some((_, open)) if open.len() + value.len() <= bytes => open.extend([",", &value]),
            _ => shards.push((position, format!("[{value}"))),
        }
    }
    shards.iter_mut().for_each(|(_, text)| text.push(']'));
    shards
}
