//! Checks the lines of `servers.jsonl`, `products.jsonl` and `libraries.jsonl`.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::Log;
use super::rankings::{Claim, Claims};
use crate::files::{Census, DataFile};
use crate::records::{LibraryRecord, Placing, ProductRecord, Ranking, ServerRecord, Signals};

/// What every kind of line has.
type Line = (String, Signals, BTreeMap<String, Placing>);

/// Returns the places that the lines claim, if all could be read.
pub(super) fn check(census: &Census, log: &mut Log) -> Option<Claims> {
    let mut claims = Claims::new();
    let mut links = BTreeMap::new();
    let servers = read(census, DataFile::Servers, &mut claims, log, |line: ServerRecord| {
        for to in line.related.into_iter().chain(line.collapsed_into) {
            links.entry(to).or_insert_with(|| line.id.clone());
        }
        (line.id.to_string(), line.signals, line.scores)
    })?;
    for (to, from) in links.iter().filter(|(to, _)| !servers.contains(to.as_str())) {
        log.problem(DataFile::Servers, format_args!("{from} points to {to}, which has no line"));
    }
    read(census, DataFile::Products, &mut claims, log, |line: ProductRecord| {
        (line.id, line.signals, line.scores)
    })?;
    read(census, DataFile::Libraries, &mut claims, log, |line: LibraryRecord| {
        (line.id, line.signals, line.scores)
    })?;
    Some(claims)
}

/// Returns a file's ids, if it could be read to its end.
fn read<T: DeserializeOwned + 'static>(
    census: &Census,
    file: DataFile,
    claims: &mut Claims,
    log: &mut Log,
    mut split: impl FnMut(T) -> Line,
) -> Option<HashSet<Rc<str>>> {
    let mut ids = HashSet::new();
    let is_whole = log.each(census.json_lines(file), |log, number, line| {
        let (id, signals, scores) = split(line);
        let id = Rc::<str>::from(id);
        for (formula, Placing { score, rank }) in scores {
            let Some(rank) = rank else { continue };
            let signals = (rank as usize <= Ranking::PLACES).then(|| signals.clone());
            let claim = Claim { file, id: Rc::clone(&id), rank, score, signals };
            claims.entry(formula).or_default().push(claim);
        }
        log.rules(file, number, &[(ids.insert(id), "its id is repeated")]);
    });
    is_whole.then_some(ids)
}
