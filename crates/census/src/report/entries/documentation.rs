//! What each entry's README covers, and the risks for which there is evidence.

use std::sync::Arc;

use tooltally_scoring::readme::{Checks, Point};
use tooltally_scoring::risk::{Origin, Profile};

use super::tools::Inventory;
use crate::catalogue::Entry;
use crate::records::{ReadmeChecks, Risk};
use crate::report::error::Result;
use crate::{Subject, store::Store};

/// The README that represents an entry.
#[derive(Debug, Clone)]
pub struct Readme {
    /// The package or repository that it is from.
    pub of: Subject,
    /// What it covers, with the evidence.
    pub checks: Arc<Checks>,
}

impl Readme {
    pub(super) fn published(&self) -> ReadmeChecks {
        let covered = Point::ALL.iter().filter(|&&point| self.checks.evidence(point).is_some());
        ReadmeChecks {
            of: self.of.clone(),
            covers: covered.map(ToString::to_string).collect(),
            config: self.checks.config.to_string(),
        }
    }
}

/// The packages and confirmed repository of an entry.
pub(super) fn subjects(entry: &Entry) -> impl Iterator<Item = Subject> {
    entry.packages().map(Subject::from).chain(entry.repository.as_ref().map(Subject::from))
}

/// Each entry's README: a package's, or else the repository's. Only new texts are read.
pub(super) fn readmes(store: &Store, entries: &[Entry]) -> Result<Vec<Option<Readme>>> {
    let mut digests = store.readme_digests()?;
    let chosen: Vec<_> =
        entries.iter().map(|entry| subjects(entry).find(|s| digests.contains_key(s))).collect();
    let wanted = chosen.iter().flatten().filter_map(|subject| digests.remove_entry(subject));
    let checks = store.per_readme("readme", wanted.collect(), Checks::of)?;
    let with_checks = |of: Subject| Some(Readme { checks: Arc::clone(checks.get(&of)?), of });
    Ok(chosen.into_iter().map(|of| with_checks(of?)).collect())
}

/// All the evidence about an entry. What the server itself lists is quoted before what is written
/// about it.
pub(super) fn risks(
    entry: &Entry,
    description: Option<&str>,
    tools: &Inventory,
    readme: Option<&Readme>,
) -> Profile {
    let mut profile = tools.digest.risks.clone();
    for target in &entry.targets {
        if target.package().is_none() {
            profile.add_remote(target.id.as_str());
        }
        let headers = target.remote.iter().flat_map(|remote| &remote.required_headers);
        for name in target.setup.variables.iter().map(|variable| &variable.name).chain(headers) {
            profile.add_text(Origin::Variable, name);
        }
    }
    profile.add_text(Origin::Description, description.unwrap_or_default());
    if let Some(readme) = readme {
        profile.merge(&readme.checks.risks);
    }
    profile
}

pub(super) fn published(risks: &Profile) -> Vec<Risk> {
    let quoted = risks.iter().map(|(signal, evidence)| Risk {
        signal: signal.to_string(),
        origin: evidence.origin.to_string(),
        quote: evidence.quote.clone(),
    });
    quoted.collect()
}
