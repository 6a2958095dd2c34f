//! The second step of merging: joining what comes from one repository, unless it holds several
//! servers.

use std::collections::{BTreeMap, HashSet};
use std::mem;

use super::Background;
use super::claims::{self, Belief, Claim};
use super::groups::Group;
use super::names::{self, Publisher};
use crate::RepositoryId;

/// Everything that points at one repository.
#[derive(Default)]
struct References<'a> {
    /// GitHub's own listing of it.
    listing: Option<usize>,
    claims: Vec<Claim<'a>>,
}

/// Settles each group's repository, and joins the groups that turn out to be one server.
pub(super) fn join<'a>(mut groups: Vec<Group<'a>>, background: &'a Background) -> Vec<Group<'a>> {
    let mut homes: BTreeMap<&RepositoryId, References<'_>> = BTreeMap::new();
    for at in 0..groups.len() {
        if let Some(repository) = groups[at].listed_repository() {
            groups[at].repository = Some(repository);
            if !groups[at].separate {
                // A renamed repository can be listed under both names.
                match homes.entry(background.current_name(repository)).or_default() {
                    References { listing: Some(first), .. } => absorb(&mut groups, *first, at),
                    references => references.listing = Some(at),
                }
            }
            continue;
        }
        for claim in claims::of(at, &groups[at], background) {
            homes.entry(background.current_name(claim.repository)).or_default().claims.push(claim);
        }
    }

    let mut best: Vec<Option<Claim<'_>>> = vec![None; groups.len()];
    for (home, references) in &mut homes {
        let named = references.claims.iter().map(|claim| claim.repository).chain([*home]);
        let has_readme = named.clone().any(|name| background.readme(name).is_some());
        let measured = named.filter_map(|name| background.repositories.get(name)?.stars).max();
        let searched = references.listing.and_then(|at| groups[at].listings[0].popularity_hint);
        claims::weigh(&mut references.claims, &groups, measured.or(searched), has_readme);
        for claim in &references.claims {
            if best[claim.group].is_none_or(|best| claim.belief < best.belief) {
                best[claim.group] = Some(*claim);
            }
        }
    }
    for claim in best.iter().flatten() {
        match claim.belief {
            Belief::Doubtful => groups[claim.group].claimed_repository = Some(claim.repository),
            _ => groups[claim.group].repository = Some(claim.repository),
        }
    }

    for (home, mut references) in homes {
        references.claims.retain(|c| groups[c.group].repository == Some(c.repository));
        let servers = join_forms(&mut groups, &references.claims);
        if let Some(listing) = references.listing
            && let Some(main) = main_server(&groups, &servers, home)
        {
            groups[main].repository = groups[listing].repository;
            absorb(&mut groups, main, listing);
        }
    }
    groups.retain(|g| !g.listings.is_empty() || !g.packages.is_empty() || g.url.is_some());
    groups
}

fn absorb(groups: &mut [Group<'_>], into: usize, from: usize) {
    let absorbed = mem::take(&mut groups[from]);
    groups[into].absorb(absorbed);
}

/// Joins the forms in which one server is published, and returns the servers that remain.
fn join_forms(groups: &mut [Group<'_>], claims: &[Claim<'_>]) -> Vec<usize> {
    let free: Vec<_> = claims.iter().filter(|claim| !groups[claim.group].separate).collect();
    let mut sets: BTreeMap<String, Vec<&Claim<'_>>> = BTreeMap::new();
    for claim in &free {
        sets.entry(groups[claim.group].base_name()).or_default().push(claim);
    }
    // A registry entry with no package and a package with no registry entry are one server.
    if let [a, b] = free[..]
        && a.subfolder == b.subfolder
        && [(a, b), (b, a)].iter().any(|(entry, package)| {
            groups[entry.group].packages.is_empty()
                && groups[package.group].names().next().is_none()
        })
    {
        sets = BTreeMap::from([(String::new(), free)]);
    }
    let mut servers = Vec::new();
    for set in sets.into_values() {
        if is_one_server(groups, &set) {
            set[1..].iter().for_each(|claim| absorb(groups, set[0].group, claim.group));
            servers.push(set[0].group);
        } else {
            servers.extend(set.iter().map(|claim| claim.group));
        }
    }
    servers
}

/// Claims are for different servers if they repeat a registry or namespace, or name two folders.
fn is_one_server(groups: &[Group<'_>], set: &[&Claim<'_>]) -> bool {
    let folders: HashSet<_> = set.iter().filter_map(|claim| claim.subfolder).collect();
    let (mut registries, mut namespaces) = (HashSet::new(), HashSet::new());
    folders.len() < 2
        && set.iter().map(|claim| &groups[claim.group]).all(|group| {
            let own: HashSet<_> = group.packages.iter().map(|package| package.registry()).collect();
            let names: HashSet<_> = group.names().map(Publisher::of_name).collect();
            own.into_iter().all(|registry| registries.insert(registry))
                && names.into_iter().all(|namespace| namespaces.insert(namespace))
        })
}

/// A repository's main server: its only one, or the one with the same base name.
fn main_server(groups: &[Group<'_>], servers: &[usize], home: &RepositoryId) -> Option<usize> {
    let base_name = names::base_name(&format!("{}/{}", home.owner(), home.name()));
    let namesakes: Vec<_> =
        servers.iter().copied().filter(|&at| groups[at].base_name() == base_name).collect();
    match (servers, &namesakes[..]) {
        (&[only], _) | (_, &[only]) => Some(only),
        _ => None,
    }
}
