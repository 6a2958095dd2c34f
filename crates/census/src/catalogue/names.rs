//! Comparing the names that publishers choose, which differ in predictable ways.

use crate::{PackageId, RepositoryId};

/// Words that say what kind of thing a server is, not which one.
const KIND_WORDS: &[&str] =
    &["mcp", "server", "servers", "js", "ts", "node", "py", "python", "stdio", "remote"];
/// What a company adds to its name when the plain one is taken.
const ACCOUNT_SUFFIXES: &[&str] =
    &["ai", "app", "co", "com", "dev", "hq", "inc", "io", "labs", "org", "team"];
/// Subdomains that a domain's holder keeps for itself.
const OWN_SUBDOMAINS: &[&str] = &["ai", "api", "app", "developer", "docs", "mcp", "www"];

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).map(str::to_lowercase)
}

/// A name without case or punctuation.
pub(super) fn folded(name: &str) -> String {
    words(name).collect()
}

/// What is left of `@acme/tides-mcp` or `com.acme/mcp-server-tides` to tell it from others:
/// `tides`. Where that is nothing, as in `@acme/mcp`, the publisher's name stands in.
pub(super) fn core(name: &str) -> String {
    let (publisher, own) = name.rsplit_once('/').unwrap_or(("", name));
    let core: String = words(own).filter(|word| !KIND_WORDS.contains(&word.as_str())).collect();
    if core.is_empty() { folded(publisher.rsplit(['.', '/']).next().unwrap_or(own)) } else { core }
}

/// Who has shown a registry that they control a name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Publisher {
    /// A GitHub account, in lower case.
    Account(String),
    /// A domain, reversed as in `com.acme`.
    Domain(String),
    /// An npm scope, without its `@`.
    Scope(String),
}

impl Publisher {
    /// The holder of a name in the official registry.
    pub(super) fn of_name(name: &str) -> Self {
        let namespace = name.split('/').next().unwrap_or(name).to_lowercase();
        match namespace.strip_prefix("io.github.") {
            Some(account) => Self::Account(account.to_owned()),
            None => Self::Domain(namespace),
        }
    }

    /// The holder of a package's scope, if it has one.
    pub(super) fn of_package(package: &PackageId) -> Option<Self> {
        let (scope, _) = package.name().strip_prefix('@')?.split_once('/')?;
        Some(Self::Scope(scope.to_lowercase()))
    }

    /// Whether the repository is under this publisher's name.
    pub(super) fn owns(&self, repository: &RepositoryId) -> bool {
        let owner = folded(repository.owner());
        let alike = |name: &str| {
            let name = folded(name);
            name == owner
                || owner.strip_prefix(&name).is_some_and(|s| ACCOUNT_SUFFIXES.contains(&s))
        };
        match self {
            // The registry checked this very account, so a likeness is somebody else.
            Self::Account(account) => account == repository.owner(),
            Self::Domain(domain) => registered_name(domain)
                .is_some_and(|(label, top)| alike(label) || alike(&format!("{label}{top}"))),
            Self::Scope(scope) => alike(scope),
        }
    }
}

/// The label that was bought, and its top-level domain, if the namespace speaks for its buyer.
/// The buyer can put any name on a subdomain, and a host gives one to each of its customers.
fn registered_name(reversed: &str) -> Option<(&str, &str)> {
    let mut labels = reversed.split('.').peekable();
    let top = labels.next()?;
    labels.next_if(|label| top.len() == 2 && ["ac", "co", "com", "net", "org"].contains(label));
    let label = labels.next()?;
    labels.all(|subdomain| OWN_SUBDOMAINS.contains(&subdomain)).then_some((label, top))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_server_has_one_core_in_every_registry() {
        for name in ["@acme/tides-mcp", "com.acme/mcp-server-tides", "Tides_MCP", "@tides/mcp"] {
            assert_eq!(core(name), "tides", "{name}");
        }
    }

    #[test]
    fn a_publisher_owns_only_what_is_under_its_registered_name() {
        let owns =
            |name, repository: &str| Publisher::of_name(name).owns(&repository.parse().unwrap());
        assert!(owns("io.github.Acme/x", "acme/tides"));
        assert!(owns("com.acme.mcp/x", "acme-labs/tides"));
        assert!(owns("tools.acme/x", "acme-tools/tides"));
        assert!(owns("uk.co.acme/x", "acme/tides"));
        assert!(!owns("app.hosting.customer/x", "hosting/framework"));
        assert!(!owns("io.github.acme/x", "acme-labs/tides"));
        assert!(!owns("com.stranger.acme/x", "acme/tides"));
    }
}
