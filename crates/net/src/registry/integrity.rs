//! Checks a download against the hash that its registry published.

use base64::{Engine, engine::general_purpose::STANDARD};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};
use tooltally_core::readers::Tarball;

use super::RegistryError;

type Hasher = fn(&[u8]) -> Vec<u8>;

/// Strongest first. Only the strongest that is offered counts, as in Subresource Integrity.
const ALGORITHMS: [(&str, Hasher); 4] = [
    ("sha512-", hash::<Sha512>),
    ("sha384-", hash::<Sha384>),
    ("sha256-", hash::<Sha256>),
    ("sha1-", hash::<Sha1>),
];

fn hash<D: Digest>(bytes: &[u8]) -> Vec<u8> {
    D::digest(bytes).to_vec()
}

pub(super) fn check(bytes: &[u8], tarball: &Tarball) -> Result<(), RegistryError> {
    let offered = |prefix: &'static str| {
        (tarball.integrity.iter().flat_map(|integrity| integrity.split_whitespace()))
            .filter_map(move |hash| hash.strip_prefix(prefix)?.split('?').next())
    };
    let strongest = ALGORITHMS.iter().find(|(prefix, _)| offered(prefix).next().is_some());
    let matches = match (strongest, &tarball.shasum) {
        (Some((prefix, hash)), _) => {
            let actual = STANDARD.encode(hash(bytes));
            offered(prefix).any(|expected| expected == actual)
        }
        (None, Some(shasum)) => hex::encode(Sha1::digest(bytes)).eq_ignore_ascii_case(shasum),
        (None, None) => return Err(RegistryError::NoHash),
    };
    if matches { Ok(()) } else { Err(RegistryError::WrongHash) }
}
