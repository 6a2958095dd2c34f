//! The npm registry's client.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::OnceCell;
use tooltally_core::PackageId;
use tooltally_core::readers::npm::{Packument, read_manifest};
use tooltally_core::readers::{Release, Tarball, Version};
use url::Url;

use super::fetch::{self, MAX_METADATA_BYTES, under};
use super::{NpmSettings, RegistryError, error::Result, integrity};
use crate::{Client, Request, follow};

/// Resolves and downloads npm packages. Clones share their connections and settings.
///
/// ```no_run
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// use tooltally_net::registry::NpmRegistry;
///
/// let npm = NpmRegistry::configured("my-tool/1.0", None);
/// let id = "npm:@modelcontextprotocol/server-memory".parse()?;
/// let release = npm.resolve(&id, None).await?;
/// let tarball = npm.tarball(&id, &release).await?;
/// println!("{} is {} bytes", release.version, tarball.len());
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
pub struct NpmRegistry(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    client: Client,
    settings: OnceCell<Result<NpmSettings>>,
    memo: Option<PathBuf>,
}

impl NpmRegistry {
    /// A client of the given registries.
    pub fn new(user_agent: &str, settings: NpmSettings) -> Self {
        let settings = OnceCell::new_with(Some(Ok(settings)));
        Self(Arc::new(Shared { client: fetch::client(user_agent), settings, memo: None }))
    }

    /// A client of the registries that [`NpmSettings::look_up`] finds on first use.
    pub fn configured(user_agent: &str, memo: Option<PathBuf>) -> Self {
        let client = fetch::client(user_agent);
        Self(Arc::new(Shared { client, settings: OnceCell::new(), memo }))
    }

    /// The settings in use.
    pub async fn settings(&self) -> Result<&NpmSettings> {
        let look_up = || NpmSettings::look_up(self.0.memo.as_deref());
        self.0.settings.get_or_init(look_up).await.as_ref().map_err(Clone::clone)
    }

    /// The release that a version, tag or range names, with its publish time. `None` is the latest.
    pub async fn resolve(&self, id: &PackageId, version: Option<&str>) -> Result<Release> {
        let release = self.packument(id).await?.release(version);
        release.ok_or_else(|| RegistryError::no_such_version(id, version))
    }

    /// Like [`Self::resolve`], but usually without the publish time and README, and a far smaller
    /// download when the package has many versions.
    pub async fn manifest(&self, id: &PackageId, version: Option<&str>) -> Result<Release> {
        if tooltally_core::Target::package(id.clone(), version).is_err() {
            return self.resolve(id, version).await;
        }
        let path = format!("{}/{}", escaped(id), version.unwrap_or("latest"));
        let body = self.metadata(id, &path).await.ok().flatten();
        match body.and_then(|body| read_manifest(&body).ok()) {
            Some(release) if release.tarball.is_some() => Ok(release),
            // Not every registry serves manifests, and only the packument tells what is missing.
            _ => self.resolve(id, version).await,
        }
    }

    /// Every version that can be installed, lowest first.
    pub async fn versions(&self, id: &PackageId) -> Result<Vec<Version>> {
        Ok(self.packument(id).await?.versions())
    }

    /// Downloads a release's gzipped tarball, and checks it against its published hash.
    pub async fn tarball(&self, id: &PackageId, release: &Release) -> Result<Vec<u8>> {
        let tarball = (release.tarball.as_ref())
            .ok_or_else(|| RegistryError::unavailable("the release has no tarball"))?;
        let settings = self.settings().await?;
        for url in tarball_addresses(&settings.registry_for(id.name())?, id, tarball)? {
            let request = fetch::download(settings.request(url));
            if let Some(bytes) = fetch::get(&self.0.client, request).await? {
                return integrity::check(&bytes, tarball).map(|()| bytes);
            }
        }
        Err(RegistryError::unavailable("the release's tarball is missing"))
    }

    async fn packument(&self, id: &PackageId) -> Result<Packument> {
        let missing = || RegistryError::NoSuchPackage(id.clone());
        let body = self.metadata(id, &escaped(id)).await?.ok_or_else(missing)?;
        let packument = Packument::read(&body).map_err(RegistryError::unavailable)?;
        if packument.is_unpublished() { Err(missing()) } else { Ok(packument) }
    }

    async fn metadata(&self, id: &PackageId, path: &str) -> Result<Option<Vec<u8>>> {
        fetch::get(&self.0.client, self.request(id.name(), path).await?).await
    }

    /// A request for a package's packument, with its credentials, for a caller that sends its own.
    pub async fn packument_request(&self, id: &PackageId) -> Result<Request> {
        self.request(id.name(), &escaped(id)).await
    }

    /// A request for a search of the default registry, to which the caller adds its query.
    pub async fn search_request(&self) -> Result<Request> {
        self.request("", "-/v1/search").await
    }

    async fn request(&self, package: &str, path: &str) -> Result<Request> {
        let settings = self.settings().await?;
        let url = under(&settings.registry_for(package)?, path);
        Ok(settings.request(url).limit(MAX_METADATA_BYTES))
    }
}

fn escaped(id: &PackageId) -> String {
    id.name().replace('/', "%2f")
}

/// Some mirrors leave their upstream's address in the metadata, so the mirror is asked first.
fn tarball_addresses(registry: &Url, id: &PackageId, tarball: &Tarball) -> Result<Vec<Url>> {
    let given = follow(registry, &tarball.url).ok_or_else(RegistryError::bad_link)?;
    if given.origin() == registry.origin() {
        return Ok(vec![given]);
    }
    let path = given.path().trim_start_matches('/');
    let mirrored = path.starts_with(&format!("{}/-/", id.name())).then(|| under(registry, path));
    Ok(mirrored.into_iter().chain([given]).collect())
}
