//! One server, as all its listings together describe it.

use std::collections::{BTreeSet, HashMap};

use jiff::{Timestamp, civil::Date};

use super::Background;
use super::groups::{Group, listing_key};
use crate::{
    Correction, EntryId, ListedRemote, Listing, ListingSource, ListingStatus, OtherForm, PackageId,
    Reason, RepositoryId, ServerId, Setup, Target,
};

/// One server. Its text is its publisher's.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// Its id, which it keeps as its listings change.
    pub id: EntryId,
    /// The ids of earlier entries that were merged into it.
    pub aliases: Vec<EntryId>,
    /// The day on which it was first published, unless it is new.
    pub first_seen: Option<Date>,
    /// Its names in the official registry.
    pub names: Vec<String>,
    /// Where it is listed. A server that only the operator names has no source.
    pub sources: BTreeSet<ListingSource>,
    /// A name for people.
    pub title: Option<String>,
    /// What it says it does.
    pub description: Option<String>,
    /// Its latest version.
    pub version: Option<String>,
    /// When that version was published.
    pub published_at: Option<Timestamp>,
    /// Its licence, as its package states it.
    pub licence: Option<String>,
    /// Its web page, as written.
    pub website: Option<String>,
    /// Its npm keywords and GitHub topics.
    pub keywords: BTreeSet<String>,
    /// Whether every one of its listings is deprecated or archived.
    pub deprecated: bool,
    /// The repository that it comes from.
    pub repository: Option<RepositoryId>,
    /// A repository that it names without evidence. It gets none of that repository's figures.
    pub claimed_repository: Option<RepositoryId>,
    /// Its packages, then its remotes.
    pub targets: Vec<EntryTarget>,
    /// Addresses with a part that each user fills in, which cannot be probed.
    pub remote_templates: Vec<String>,
    /// The forms that are not started, such as images and bundles.
    pub other_forms: Vec<OtherForm>,
    /// The corrections that name it.
    pub corrections: Vec<Correction>,
    /// Its packages, addresses and names that no other entry has, the preferred id first.
    pub(super) keys: Vec<EntryId>,
}

/// A package or address at which a server can be asked for its tools.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EntryTarget {
    /// Its public name. That of an address which only the operator names has its tokens masked.
    pub id: ServerId,
    /// What to probe: as the operator wrote it, or else the latest version. It may hold a secret.
    pub target: Target,
    /// The variables and arguments that its listing declares.
    pub setup: Setup,
    /// Arguments that its listing has every client pass, such as a subcommand.
    pub fixed_arguments: Vec<String>,
    /// Whether the official registry says that it uses stdio and requires nothing.
    pub no_setup: bool,
    /// What its listing says about a remote.
    pub remote: Option<ListedRemote>,
    /// Whether the operator named it.
    pub tracked: bool,
    /// Why it must not be probed.
    pub skip: Option<Reason>,
}

impl EntryTarget {
    fn new(target: Target) -> Self {
        Self {
            id: target.public_id(),
            target,
            setup: Setup::default(),
            fixed_arguments: Vec::new(),
            no_setup: false,
            remote: None,
            tracked: false,
            skip: None,
        }
    }

    /// The package, unless it is a remote.
    pub fn package(&self) -> Option<&PackageId> {
        match &self.target {
            Target::Package { id, .. } => Some(id),
            Target::Url(_) => None,
        }
    }
}

impl Entry {
    /// The packages that it ships as, npm's first.
    pub fn packages(&self) -> impl Iterator<Item = &PackageId> {
        self.targets.iter().filter_map(EntryTarget::package)
    }

    /// The addresses that it is served at.
    pub fn remotes(&self) -> impl Iterator<Item = &ServerId> {
        self.targets.iter().filter(|target| target.package().is_none()).map(|target| &target.id)
    }
}

/// Turns groups into entries, each with its best key as its id for now.
pub(super) fn describe<'a>(
    groups: Vec<Group<'_>>,
    background: &Background,
    tracked: &'a [Target],
) -> Vec<Entry> {
    let ids = |target: &'a Target| [(target.id(), target), (target.public_id(), target)];
    let tracked: HashMap<_, _> = tracked.iter().flat_map(ids).collect();
    let mut targets: Vec<_> = groups.iter().map(targets).collect();
    let mut holders: HashMap<ServerId, usize> = HashMap::new();
    for target in targets.iter_mut().flatten() {
        *holders.entry(target.id.clone()).or_default() += 1;
        if let Some(&written) = tracked.get(&target.target.public_id()) {
            (target.target, target.tracked, target.skip) = (written.clone(), true, None);
        }
    }
    let entries = groups.into_iter().zip(targets).filter_map(|(group, targets)| {
        // Anyone can list any address, so one that is listed twice identifies neither entry.
        let own = targets.iter().filter(|t| holders[&t.id] == 1).map(|t| EntryId::from(&t.id));
        let listed = group.listings.iter().filter_map(|l| listing_key(l)?.parse().ok());
        let listed = listed.filter(|key: &EntryId| key.as_str().parse::<ServerId>().is_err());
        let keys = own.chain(listed).collect();
        entry(&group, targets, keys, background)
    });
    entries.collect()
}

fn targets(group: &Group<'_>) -> Vec<EntryTarget> {
    let mut packages = group.packages.clone();
    packages.sort_unstable();
    let mut targets = Vec::new();
    for id in packages {
        let mut target = EntryTarget::new(Target::Package { id: id.clone(), version: None });
        let mut listed = group.listings.iter().flat_map(|listing| &listing.packages);
        if let Some(listed) = listed.find(|listed| listed.id == *id) {
            target.setup = listed.setup.clone();
            target.fixed_arguments = listed.fixed_arguments.clone();
            target.no_setup = listed.no_setup;
            target.skip = (!listed.stdio).then_some(Reason::ServesHttp);
        }
        targets.push(target);
    }
    let mut seen = BTreeSet::new();
    for remote in group.listings.iter().flat_map(|listing| listing.counted_remotes()) {
        // Otherwise one server listed many times could use up a whole night's probing.
        if seen.len() == Listing::MAX_TARGETS {
            break;
        }
        let target = remote.address().map(|url| EntryTarget::new(Target::Url(url)));
        if let Some(target) = target.filter(|target| seen.insert(target.id.clone())) {
            targets.push(EntryTarget { remote: Some(remote.clone()), ..target });
        }
    }
    if let Some((id, url)) = group.url.clone() {
        targets.push(EntryTarget { id, ..EntryTarget::new(Target::Url(url.clone())) });
    }
    targets
}

fn entry(
    group: &Group<'_>,
    targets: Vec<EntryTarget>,
    keys: Vec<EntryId>,
    background: &Background,
) -> Option<Entry> {
    let listings = || group.listings.iter();
    let facts = || targets.iter().filter_map(|target| background.packages.get(target.package()?));
    let versioned = || listings().filter(|listing| listing.source != ListingSource::Github);
    let (version, published_at) = (facts().map(|facts| (&facts.version, facts.published_at)))
        .chain(versioned().map(|listing| (&listing.version, listing.published_at)))
        .find(|(version, _)| version.is_some())
        .unwrap_or((&None, None));
    let descriptions = listings().map(|l| &l.description).chain(facts().map(|f| &f.description));
    let templates = listings().flat_map(|l| l.counted_remotes()).filter(|r| r.address().is_none());
    let templates: BTreeSet<_> = templates.map(|remote| without_query(&remote.url)).collect();
    let templates = templates.into_iter().take(Listing::MAX_TARGETS);
    let mut other_forms: Vec<_> = listings().flat_map(|l| &l.other_forms).cloned().collect();
    other_forms.sort_by(|a, b| (&a.kind, &a.identifier).cmp(&(&b.kind, &b.identifier)));
    other_forms.dedup();
    other_forms
        .retain(|form| form.kind.len() + form.identifier.len() <= Listing::MAX_ADDRESS_BYTES);
    other_forms.truncate(Listing::MAX_TARGETS);
    Some(Entry {
        id: keys.first()?.clone(),
        aliases: Vec::new(),
        first_seen: None,
        names: group.names().map(str::to_owned).collect(),
        sources: listings().map(|listing| listing.source).collect(),
        title: listings().find_map(|listing| listing.title.clone()),
        description: descriptions.flatten().find(|text| !text.trim().is_empty()).cloned(),
        version: version.clone(),
        published_at,
        licence: facts().find_map(|facts| facts.licence.clone()),
        website: listings().find_map(|listing| listing.website.clone()),
        keywords: listings().flat_map(|listing| &listing.keywords).cloned().collect(),
        deprecated: match group.listings[..] {
            [] => facts().any(|facts| facts.deprecated),
            _ => listings().all(|listing| listing.status == ListingStatus::Deprecated),
        },
        repository: group.repository.cloned(),
        claimed_repository: group.claimed_repository.cloned(),
        remote_templates: templates.map(str::to_owned).collect(),
        other_forms,
        corrections: Vec::new(),
        targets,
        keys,
    })
}

fn without_query(url: &str) -> &str {
    url.split_once('?').map_or(url, |(address, _)| address)
}
