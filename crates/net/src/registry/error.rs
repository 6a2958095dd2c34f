//! Why a registry gave no package.

use tooltally_core::{PackageId, Reason, Registry};

pub(super) type Result<T> = std::result::Result<T, RegistryError>;

/// Why a registry gave no usable answer. No variant holds a token, or an address that might.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// The registry has no such package.
    #[error("the registry has no package {0}")]
    NoSuchPackage(PackageId),
    /// The registry has the package, but not that version or tag.
    #[error("{0} has no version {1}")]
    NoSuchVersion(PackageId, String),
    /// The registry answered 401 or 403.
    #[error("the registry refused us with HTTP {0}")]
    Refused(u16),
    /// The registry was unreachable, failed, or answered with something else.
    #[error("the registry gave no usable answer: {0}")]
    Unavailable(String),
    /// The registry's address could not be looked up.
    #[error("could not tell which registry to use: {0}")]
    NotConfigured(String),
    /// The download is larger than the limit, in bytes.
    #[error("the download is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    /// The download does not have the hash that the registry gave for it.
    #[error("the download does not match its published hash")]
    WrongHash,
    /// The registry gave no hash to check the download against.
    #[error("the registry gave no hash to check the download against")]
    NoHash,
}

impl RegistryError {
    /// What this means for a probe. Only a missing package or version counts against a server.
    pub fn reason(&self) -> Reason {
        match self {
            Self::NoSuchPackage(id) => match id.registry() {
                Registry::Npm => Reason::NoSuchNpmPackage,
                Registry::Pypi => Reason::NoSuchPypiPackage,
            },
            Self::NoSuchVersion(id, _) => match id.registry() {
                Registry::Npm => Reason::NoSuchNpmVersion,
                Registry::Pypi => Reason::NoSuchPypiVersion,
            },
            Self::NotConfigured(_) => Reason::RuntimeMissing,
            Self::TooLarge(_) => Reason::ResourceLimit,
            Self::Refused(_) | Self::Unavailable(_) | Self::WrongHash | Self::NoHash => {
                Reason::RegistryUnavailable
            }
        }
    }

    pub(super) fn no_such_version(id: &PackageId, version: Option<&str>) -> Self {
        Self::NoSuchVersion(id.clone(), version.unwrap_or("latest").to_owned())
    }

    pub(super) fn bad_link() -> Self {
        Self::unavailable("the address of the archive is not valid")
    }

    pub(super) fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable(cause.to_string())
    }
}
