//! Whether to believe a server that names a repository. A listing can name any repository, and a
//! false claim would give the server that repository's stars.

use std::collections::{HashMap, HashSet};

use super::Background;
use super::groups::Group;
use super::names::{self, Publisher};
use crate::{PackageId, Registry, RepositoryId};

/// A repository with this many stars attracts false claims, so being its only claimant is no proof.
const FAMOUS_STARS: u64 = 1_000;

/// One group's statement that it comes from a repository.
#[derive(Debug, Clone, Copy)]
pub(super) struct Claim<'a> {
    pub group: usize,
    pub repository: &'a RepositoryId,
    pub subfolder: Option<&'a str>,
    pub belief: Belief,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Belief {
    /// The publisher owns the repository, or its README starts the package.
    Proven,
    /// Nothing proves it, but nothing speaks against it either.
    Plausible,
    Doubtful,
}

impl Background {
    /// A repository's current name, which differs if it was renamed.
    pub(super) fn current_name<'a>(&'a self, repository: &'a RepositoryId) -> &'a RepositoryId {
        let known = self.repositories.get(repository);
        known.and_then(|known| known.renamed_to.as_ref()).unwrap_or(repository)
    }

    pub(super) fn starts(&self, repository: &RepositoryId) -> &[PackageId] {
        self.readme(repository).unwrap_or_default()
    }

    pub(super) fn readme(&self, repository: &RepositoryId) -> Option<&[PackageId]> {
        self.repositories.get(repository)?.starts.as_deref()
    }
}

/// Every repository that a group's listings and packages name, other than GitHub's own listing.
pub(super) fn of<'a>(at: usize, group: &Group<'a>, background: &'a Background) -> Vec<Claim<'a>> {
    let listed = group.listings.iter().map(|listing| (&listing.repository, &listing.subfolder));
    let facts = group.packages.iter().filter_map(|package| background.packages.get(package));
    let mut claims: Vec<Claim<'_>> = Vec::new();
    for (repository, subfolder) in listed.chain(facts.map(|f| (&f.repository, &f.subfolder))) {
        let Some(repository) = repository.as_ref().filter(|r| !is_placeholder(r)) else { continue };
        let subfolder = subfolder.as_deref().map(|folder| folder.trim_matches(['.', '/']));
        let subfolder = subfolder.filter(|folder| !folder.is_empty());
        let home = background.current_name(repository);
        if let Some(claim) =
            claims.iter_mut().find(|c| background.current_name(c.repository) == home)
        {
            claim.subfolder = claim.subfolder.or(subfolder);
            continue;
        }
        let is_proven = [repository, home].into_iter().any(|repository| {
            group.publishers().any(|publisher| publisher.owns(repository))
                || group.packages.iter().any(|p| background.starts(repository).contains(p))
        });
        let belief = if is_proven { Belief::Proven } else { Belief::Doubtful };
        claims.push(Claim { group: at, repository, subfolder, belief });
    }
    claims
}

/// Whether the owner is a project template's placeholder, as in `yourusername/my-server`.
fn is_placeholder(repository: &RepositoryId) -> bool {
    let owner = names::folded(repository.owner());
    let rest = ["your", "my"].iter().find_map(|word| owner.strip_prefix(word));
    owner == "username"
        || rest.is_some_and(|rest| {
            let rest = rest.trim_start_matches("github");
            ["username", "user", "name", "org", "organization", "company", "account"]
                .contains(&rest)
        })
}

/// Weighs the unproven claims on one repository against the rest.
pub(super) fn weigh(
    claims: &mut [Claim<'_>],
    groups: &[Group<'_>],
    stars: Option<u64>,
    has_readme: bool,
) {
    let claimants = Claimants::new(claims, groups);
    let is_famous = stars >= Some(FAMOUS_STARS);
    // Others publish under a famous project's name, so only its README identifies its package.
    let trusts_namesakes = !(claimants.has_proven_package || (is_famous && has_readme));
    for claim in claims.iter_mut().filter(|claim| claim.belief != Belief::Proven) {
        let group = &groups[claim.group];
        // The registry verified this GitHub account, and it does not own the repository.
        if group.publishers().any(|publisher| matches!(publisher, Publisher::Account(_))) {
            continue;
        }
        let name = names::folded(claim.repository.name());
        let is_namesake = group.packages.iter().any(|p| names::folded(p.name()) == name);
        let may_be_alone = group.tracked || !is_famous;
        if (is_namesake && trusts_namesakes) || (may_be_alone && claimants.agrees_with(group)) {
            claim.belief = Belief::Plausible;
        }
    }
}

/// Everyone who claims one repository.
#[derive(Default)]
struct Claimants {
    size: usize,
    has_proven_package: bool,
    publishers: HashMap<Publisher, usize>,
    base_names: HashSet<String>,
    registries: HashMap<Registry, usize>,
}

impl Claimants {
    fn new(claims: &[Claim<'_>], groups: &[Group<'_>]) -> Self {
        let mut claimants = Self { size: claims.len(), ..Self::default() };
        for claim in claims {
            let group = &groups[claim.group];
            claimants.has_proven_package |=
                claim.belief == Belief::Proven && !group.packages.is_empty();
            claimants.base_names.insert(group.base_name());
            for publisher in group.publishers().collect::<HashSet<_>>() {
                *claimants.publishers.entry(publisher).or_default() += 1;
            }
            for package in &group.packages {
                *claimants.registries.entry(package.registry()).or_default() += 1;
            }
        }
        claimants
    }

    /// Whether all claimants share the group's publisher, or are one server on several registries.
    fn agrees_with(&self, group: &Group<'_>) -> bool {
        let is_twin = group.publishers().next().is_none()
            && self.base_names.len() == 1
            && group.packages.iter().all(|package| self.registries[&package.registry()] == 1);
        self.size == 1
            || is_twin
            || group.publishers().any(|publisher| self.publishers[&publisher] == self.size)
    }
}
