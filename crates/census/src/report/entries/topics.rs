//! What each entry is called, what it is for, and which others are like it.

use rayon::prelude::*;
use tooltally_scoring::categories::{self, Category, classify};
use tooltally_scoring::related::{self, Index};

use super::tools::Inventory;
use crate::catalogue::Entry;
use crate::records::{CategoryBasis, RelatedBasis, ServerRecord};
use crate::{PackageId, RepositoryId};

const RELATED: usize = 5;

/// The listing's title, or else the name that people would know it by.
pub(super) fn title(entry: &Entry) -> String {
    let title = entry.title.as_deref().map(str::trim).filter(|title| !title.is_empty());
    let name = title
        .or_else(|| entry.packages().next().map(PackageId::name))
        .or_else(|| entry.names.first().map(String::as_str))
        .map(str::to_owned);
    let in_full = |home: &RepositoryId| format!("{}/{}", home.owner(), home.name());
    name.or_else(|| entry.repository.as_ref().map(in_full)).unwrap_or_else(|| entry.id.to_string())
}

/// A title without the namespace, whose words are about the publisher and not the server.
fn own_name(title: &str) -> &str {
    match title.split_once('/') {
        Some((namespace, name)) if namespace.contains('.') && !namespace.contains(' ') => name,
        _ => title,
    }
}

pub(super) fn category(
    entry: &Entry,
    title: &str,
    description: Option<&str>,
    tools: &Inventory,
) -> (Category, CategoryBasis) {
    let mut corrected = entry.corrections.iter().rev();
    if let Some(category) = corrected.find_map(|c| c.category.as_deref()?.parse().ok()) {
        return (category, CategoryBasis::Correction);
    }
    let topics = (!tools.digest.names.is_empty()).then_some(&tools.digest.topics);
    let assigned = classify(own_name(title), description.unwrap_or_default(), topics);
    let basis = match assigned.basis {
        categories::Basis::Tools => CategoryBasis::Tools,
        categories::Basis::Description => CategoryBasis::Description,
    };
    (assigned.category, basis)
}

/// Fills in `related`. Variants are left out on both sides.
pub(super) fn relate<'a>(lines: &mut [ServerRecord], tool_names: impl Fn(usize) -> &'a [String]) {
    let kept: Vec<_> = (0..lines.len()).filter(|&at| lines[at].collapsed_into.is_none()).collect();
    let servers = kept.iter().map(|&at| related::Server {
        tools: tool_names(at),
        name: own_name(&lines[at].title),
        description: lines[at].description.as_deref().unwrap_or_default(),
    });
    let found: Vec<_> = {
        let servers: Vec<_> = servers.collect();
        let index = Index::new(&servers);
        (0..kept.len()).into_par_iter().map(|at| index.related(at, RELATED)).collect()
    };
    for (&at, found) in kept.iter().zip(found) {
        let Some(found) = found else { continue };
        lines[at].related = found.servers.iter().map(|&n| lines[kept[n]].id.clone()).collect();
        lines[at].related_basis = Some(match found.basis {
            related::Basis::Tools => RelatedBasis::Tools,
            related::Basis::Wording => RelatedBasis::Wording,
        });
    }
}
