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

/// A name without its publisher and generic words: `tides` for `@acme/tides-mcp` and
/// `com.acme/mcp-server-tides`. If nothing is left, as in `@acme/mcp`, it is the publisher's name.
pub(super) fn base_name(name: &str) -> String {
    let (publisher, own) = name.rsplit_once('/').unwrap_or(("", name));
    let base: String = words(own).filter(|word| !KIND_WORDS.contains(&word.as_str())).collect();
    if base.is_empty() { folded(publisher.rsplit(['.', '/']).next().unwrap_or(own)) } else { base }
}

/// The owner of a namespace, as verified by a registry.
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
            // The registry verified this exact account, so a similar name does not count.
            Self::Account(account) => account == repository.owner(),
            Self::Domain(domain) => registered_name(domain)
                .is_some_and(|(label, top)| alike(label) || alike(&format!("{label}{top}"))),
            Self::Scope(scope) => alike(scope),
        }
    }
}

/// The registered label and top-level domain: `acme` and `com` for `com.acme.mcp`. It is `None` for
/// a subdomain such as `app.vercel.alice`, which may belong to a customer of the domain's owner.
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
    fn one_server_has_one_base_name_in_every_registry() {
        for name in ["@acme/tides-mcp", "com.acme/mcp-server-tides", "Tides_MCP", "@tides/mcp"] {
            assert_eq!(base_name(name), "tides", "{name}");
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
