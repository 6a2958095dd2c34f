//! npm's packuments and manifests.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::release::{hosted_repository, long_text, text};
use super::{MetadataError, Release, Tarball, Version, is_prerelease, latest};
use crate::Registry;

/// The registry's document for a whole package. Only the versions asked for are parsed.
///
/// ```
/// # use tooltally_core::readers::npm::Packument;
/// let packument = Packument::read(br#"{"name":"tides","dist-tags":{"latest":"1.0.0"},
///     "versions":{"1.0.0":{"version":"1.0.0","repository":"acme/tides"}}}"#)?;
/// let release = packument.release(None).unwrap();
/// assert_eq!(release.repository.unwrap().to_string(), "github.com/acme/tides");
/// assert_eq!(packument.release(Some("2.0.0")), None);
/// # Ok::<(), tooltally_core::readers::MetadataError>(())
/// ```
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Packument {
    name: Value,
    #[serde(rename = "dist-tags")]
    tags: Value,
    versions: Option<BTreeMap<String, Box<RawValue>>>,
    time: Value,
    readme: Value,
}

impl Packument {
    /// Reads a full or abbreviated packument.
    pub fn read(json: &[u8]) -> Result<Self, MetadataError> {
        let packument: Self = crate::json::from_slice(json)?;
        if packument.name.is_null() && packument.versions.is_none() && packument.time.is_null() {
            return Err(MetadataError::Missing("name"));
        }
        Ok(packument)
    }

    /// Whether every version has been removed.
    pub fn is_unpublished(&self) -> bool {
        self.versions.as_ref().is_none_or(BTreeMap::is_empty)
    }

    /// The versions that can still be installed, lowest first.
    pub fn versions(&self) -> Vec<Version> {
        let mut versions: Vec<_> = (self.versions.iter().flat_map(BTreeMap::keys))
            .map(|version| Version {
                version: version.clone(),
                published_at: self.published_at(version),
                prerelease: is_prerelease(Registry::Npm, version),
                yanked: false,
            })
            .collect();
        versions.sort_by_cached_key(|version| semver::Version::parse(&version.version).ok());
        versions
    }

    /// The release that an exact version, a tag or a partial version such as `1.2` names. `None`
    /// asks for the latest.
    pub fn release(&self, wanted: Option<&str>) -> Option<Release> {
        let version = self.select(wanted.unwrap_or("latest"))?;
        let manifest = self.versions.as_ref()?.get(&version)?.get();
        let manifest = crate::json::from_slice(manifest.as_bytes()).ok()?;
        let mut release = release_of(&manifest, version);
        release.published_at = self.published_at(&release.version);
        release.readme = release.readme.or_else(|| readme(&self.readme));
        Some(release)
    }

    fn select(&self, wanted: &str) -> Option<String> {
        let versions = self.versions.as_ref()?;
        let bare = wanted.trim_start_matches('v');
        let mut named =
            [Some(wanted), self.tags[wanted].as_str(), Some(bare)].into_iter().flatten();
        if let Some(version) = named.find(|version| versions.contains_key(*version)) {
            return Some(version.to_owned());
        }
        let mut candidates = self.versions();
        if wanted != "latest" {
            let range = nodejs_semver::Range::parse(wanted.replace(',', " ")).ok()?;
            let allows = |version| range.satisfies(&version);
            candidates.retain(|known| known.version.parse().is_ok_and(allows));
        }
        latest(&candidates).map(|found| found.version.clone())
    }

    fn published_at(&self, version: &str) -> Option<Timestamp> {
        self.time[version].as_str()?.parse().ok()
    }
}

/// Reads one version's manifest: a `package.json`, or the registry's `/NAME/VERSION`.
pub fn read_manifest(json: &[u8]) -> Result<Release, MetadataError> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let manifest: Value = crate::json::from_slice(json)?;
    let version = text(&manifest["version"]).ok_or(MetadataError::Missing("version"))?;
    Ok(release_of(&manifest, version))
}

fn release_of(manifest: &Value, version: String) -> Release {
    let repository = &manifest["repository"];
    let dist = &manifest["dist"];
    Release {
        version,
        published_at: None,
        description: text(&manifest["description"]),
        repository: text_or_member(repository, "url")
            .and_then(|address| address.parse().ok())
            .or_else(|| hosted_repository(&text(&manifest["homepage"])?))
            .or_else(|| hosted_repository(&text_or_member(&manifest["bugs"], "url")?)),
        repository_directory: text(&repository["directory"]),
        licence: text_or_member(&manifest["license"], "type")
            .or_else(|| text_or_member(&manifest["licenses"][0], "type")),
        readme: readme(&manifest["readme"]),
        withdrawn: match &manifest["deprecated"] {
            Value::Bool(true) => Some(String::new()),
            message => text(message),
        },
        runtime: text(&manifest["engines"]["node"]),
        programs: programs(manifest),
        tarball: text(&dist["tarball"]).map(|url| Tarball {
            url,
            integrity: text(&dist["integrity"]),
            shasum: text(&dist["shasum"]),
        }),
    }
}

fn text_or_member(value: &Value, member: &str) -> Option<String> {
    text(value).or_else(|| text(&value[member]))
}

fn readme(value: &Value) -> Option<String> {
    long_text(value).filter(|readme| !readme.starts_with("ERROR: No README"))
}

fn programs(manifest: &Value) -> BTreeMap<String, String> {
    let program = |name: &str, file: &Value| Some((name.rsplit('/').next()?.into(), text(file)?));
    match &manifest["bin"] {
        Value::Object(bins) => bins.iter().filter_map(|(name, file)| program(name, file)).collect(),
        file => BTreeMap::from_iter(manifest["name"].as_str().and_then(|name| program(name, file))),
    }
}
