//! Short ways to write listings, and to read what they merge into.

use tooltally_census::catalogue::{Background, Catalogue, Entry};
use tooltally_census::{ListedPackage, ListedRemote, Listing, ListingSource};

/// A listing whose `parts` are packages, URLs and a repository, with any `#subfolder`.
fn listing(source: ListingSource, name: &str, parts: &[&str]) -> Listing {
    let mut listing = Listing::new(source, name);
    for part in parts {
        if let Ok(package) = part.parse() {
            listing.packages.push(ListedPackage::new(package));
        } else if part.starts_with("https://") {
            listing.remotes.push(ListedRemote { url: (*part).into(), ..ListedRemote::default() });
        } else {
            listing.repository = Some(part.parse().unwrap());
            listing.subfolder = part.split_once('#').map(|(_, folder)| folder.into());
        }
    }
    listing
}

pub(crate) fn registered(name: &str, parts: &[&str]) -> Listing {
    listing(ListingSource::Registry, name, parts)
}

pub(crate) fn on_npm(name: &str, repository: &str) -> Listing {
    listing(ListingSource::Npm, name, &[&format!("npm:{name}"), repository])
}

pub(crate) fn on_github(repository: &str, stars: u64) -> Listing {
    let listing = listing(ListingSource::Github, repository, &[repository]);
    Listing { popularity_hint: Some(stars), ..listing }
}

pub(crate) fn merged(listings: &[Listing]) -> Catalogue {
    Catalogue::merge(listings, &Background::default(), &[], &[])
}

pub(crate) fn find<'a>(catalogue: &'a Catalogue, id: &str) -> &'a Entry {
    catalogue.find(&id.parse().unwrap()).unwrap_or_else(|| panic!("nothing resolves {id}"))
}

/// Each entry as its id, then its repository if it is believed.
pub(crate) fn outline(catalogue: &Catalogue) -> Vec<String> {
    let line = |entry: &Entry| match &entry.repository {
        Some(home) => format!("{} from {}/{}", entry.id, home.owner(), home.name()),
        None => entry.id.to_string(),
    };
    catalogue.entries().iter().map(line).collect()
}
