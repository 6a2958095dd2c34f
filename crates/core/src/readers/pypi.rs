//! A Python index's project pages, and the metadata inside a distribution.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::release::{hosted_repository, long_text, text};
use super::{MetadataError, Release, Version};
use crate::RepositoryId;

/// Longer `license` members are the licence's whole text.
const MAX_LICENCE_BYTES: usize = 100;

/// Reads `/pypi/NAME/json` or `/pypi/NAME/VERSION/json`.
pub fn read_project(json: &[u8]) -> Result<Release, MetadataError> {
    let project: Value = crate::json::from_slice(json)?;
    let mut release = release_of(&project["info"])?;
    release.published_at = (project["urls"].as_array().into_iter().flatten())
        .filter_map(|file| file["upload_time_iso_8601"].as_str()?.parse::<Timestamp>().ok())
        .min();
    Ok(release)
}

/// Reads a distribution's `METADATA` or `PKG-INFO` file, whose body is its README.
///
/// ```
/// # use tooltally_core::readers::pypi::read_core_metadata;
/// let release = read_core_metadata("Name: tides\nVersion: 1.0\nLicense: MIT\n\n# Tides")?;
/// assert_eq!(release.readme.as_deref(), Some("# Tides"));
/// # Ok::<(), tooltally_core::readers::MetadataError>(())
/// ```
pub fn read_core_metadata(metadata: &str) -> Result<Release, MetadataError> {
    let mut lines = metadata.lines();
    let (mut info, mut links, mut classifiers) = (Map::new(), Map::new(), Vec::new());
    for line in lines.by_ref().take_while(|line| !line.is_empty()) {
        let Some((key, value)) = line.split_once(": ") else { continue };
        match key.to_ascii_lowercase().replace('-', "_").as_str() {
            "classifier" => classifiers.push(value),
            "project_url" => {
                links.extend(value.split_once(',').map(|(label, url)| (label.into(), url.into())));
            }
            key => drop(info.insert(key.into(), value.into())),
        }
    }
    let mut info = Value::Object(info);
    info["project_urls"] = links.into();
    info["classifiers"] = json!(classifiers);
    info["description"] = lines.collect::<Vec<_>>().join("\n").into();
    release_of(&info)
}

fn release_of(info: &Value) -> Result<Release, MetadataError> {
    let links: Vec<(String, String)> = (info["project_urls"].as_object().into_iter().flatten())
        .filter_map(|(label, url)| Some((label.to_ascii_lowercase(), text(url)?)))
        .chain(text(&info["home_page"]).map(|url| ("homepage".into(), url)))
        .collect();
    Ok(Release {
        version: text(&info["version"]).ok_or(MetadataError::Missing("version"))?,
        description: text(&info["summary"]),
        repository: repository(&links),
        licence: licence(info),
        readme: long_text(&info["description"]).filter(|readme| readme != "UNKNOWN"),
        withdrawn: (info["yanked"] == true)
            .then(|| text(&info["yanked_reason"]).unwrap_or_default()),
        runtime: text(&info["requires_python"]),
        ..Release::default()
    })
}

/// Labels are free-form: trust those that say "source", then the home page, then any code host.
fn repository(links: &[(String, String)]) -> Option<RepositoryId> {
    let labelled = |words: &'static [&str]| {
        (links.iter())
            .filter(move |(label, _)| words.iter().any(|word| label.starts_with(word)))
            .map(|(_, url)| url.as_str())
    };
    labelled(&["source", "repository", "code", "git"])
        .find_map(|url| url.parse().ok())
        .or_else(|| labelled(&["home"]).chain(labelled(&[""])).find_map(hosted_repository))
}

fn licence(info: &Value) -> Option<String> {
    let is_name = |name: &String| name.len() <= MAX_LICENCE_BYTES && name != "UNKNOWN";
    let classified = || {
        (info["classifiers"].as_array()?.iter())
            .find_map(|line| line.as_str()?.strip_prefix("License :: ")?.rsplit(" :: ").next())
            .map(str::to_owned)
    };
    text(&info["license_expression"])
        .or_else(|| text(&info["license"]).filter(is_name))
        .or_else(classified)
}

/// Reads a project's page of the Simple API, in JSON or HTML, into its versions, lowest first.
///
/// A version is dated by its first file, and is yanked when all of its files are.
pub fn read_simple(page: &[u8]) -> Result<Vec<Version>, MetadataError> {
    let mut versions = BTreeMap::new();
    for file in files(page)? {
        let Some(number) = version_in(&file.name) else { continue };
        let version = versions.entry(number).or_insert_with_key(|number| Version {
            version: number.to_string(),
            published_at: None,
            prerelease: number.any_prerelease(),
            yanked: true,
        });
        version.published_at = version.published_at.into_iter().chain(file.uploaded_at).min();
        version.yanked &= file.yanked;
    }
    Ok(versions.into_values().collect())
}

/// Finds a version however it is spelled (`1.0` is `1.0.0`), or the best in a range such as `>=1,<2`.
pub fn find<'a>(versions: &'a [Version], wanted: &str) -> Option<&'a Version> {
    if let Ok(range) = wanted.parse::<pep440_rs::VersionSpecifiers>() {
        let fits = |known: &&Version| {
            !known.yanked && known.version.parse().is_ok_and(|v| range.contains(&v))
        };
        return versions.iter().filter(fits).max_by_key(|known| !known.prerelease);
    }
    let wanted: pep440_rs::Version = wanted.parse().ok()?;
    versions.iter().find(|known| known.version.parse().is_ok_and(|known| wanted.eq(&known)))
}

/// A version's `.tar.gz` source archive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceArchive {
    /// Its file name, which is safe to use as one.
    pub name: String,
    /// Its address, which may be relative to the page's.
    pub url: String,
    /// Its hex SHA-256, if the index says.
    pub sha256: Option<String>,
}

/// Finds a version's source archive on a project's page of the Simple API.
pub fn source_archive(page: &[u8], version: &str) -> Option<SourceArchive> {
    let version = version.parse().ok();
    let is_safe = |name: &str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+!".contains(c))
    };
    let File { name, url, sha256, .. } = files(page).ok()?.into_iter().find(|file| {
        file.name.ends_with(".tar.gz") && is_safe(&file.name) && version_in(&file.name) == version
    })?;
    Some(SourceArchive { name, url: url?, sha256 })
}

fn files(page: &[u8]) -> Result<Vec<File>, MetadataError> {
    if page.trim_ascii_start().starts_with(b"<") {
        html_files(&String::from_utf8_lossy(page))
    } else {
        json_files(&crate::json::from_slice(page)?)
    }
}

struct File {
    name: String,
    url: Option<String>,
    sha256: Option<String>,
    uploaded_at: Option<Timestamp>,
    yanked: bool,
}

fn json_files(page: &Value) -> Result<Vec<File>, MetadataError> {
    let files = page["files"].as_array().ok_or(MetadataError::Missing("list of files"))?;
    let read = |file: &Value| File {
        name: text(&file["filename"]).unwrap_or_default(),
        url: text(&file["url"]),
        sha256: text(&file["hashes"]["sha256"]),
        uploaded_at: file["upload-time"].as_str().and_then(|time| time.parse().ok()),
        yanked: file["yanked"] == true || file["yanked"].is_string(),
    };
    Ok(files.iter().map(read).collect())
}

fn html_files(page: &str) -> Result<Vec<File>, MetadataError> {
    let read = |anchor: &str| {
        let (attributes, name) = anchor.split_once("</a")?.0.rsplit_once('>')?;
        let value_after = |start| attributes.split_once(start)?.1.split('"').next();
        Some(File {
            name: name.trim().to_owned(),
            url: value_after("href=\"").map(|url| url.replace("&amp;", "&")),
            sha256: value_after("#sha256=").map(str::to_owned),
            uploaded_at: value_after("data-upload-time=\"").and_then(|time| time.parse().ok()),
            yanked: attributes.contains("data-yanked"),
        })
    };
    let files: Vec<_> = page.split("<a").skip(1).filter_map(read).collect();
    // A proxy's sign-in page must not pass for a project with no releases.
    if !files.iter().any(|file| version_in(&file.name).is_some()) && !page.contains("Links for") {
        return Err(MetadataError::Missing("list of files"));
    }
    Ok(files)
}

fn version_in(file_name: &str) -> Option<pep440_rs::Version> {
    if file_name.ends_with(".whl") {
        return file_name.split('-').nth(1)?.parse().ok();
    }
    let stem = [".tar.gz", ".zip", ".tar.bz2", ".tgz"]
        .iter()
        .find_map(|suffix| file_name.strip_suffix(suffix))?;
    stem.match_indices('-').find_map(|(at, _)| stem[at + 1..].parse().ok())
}
