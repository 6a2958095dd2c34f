//! The one part of a version that drift looks at.

/// The first release number of a semver or PEP 440 version, after any epoch or leading `v`.
///
/// ```
/// # use tooltally_core::drift::major_number;
/// assert_eq!(major_number("2.0.0-rc.1"), Some(2));
/// assert_eq!(major_number("1!0.4.post2"), Some(0));
/// assert_eq!(major_number("nightly"), None);
/// ```
pub fn major_number(version: &str) -> Option<u64> {
    semver::Version::parse(version).map(|version| version.major).ok().or_else(|| {
        let version: pep440_rs::Version = version.parse().ok()?;
        version.release().first().copied()
    })
}
