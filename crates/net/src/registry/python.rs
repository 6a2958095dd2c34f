//! The Python index's client.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;
use tooltally_core::PackageId;
use tooltally_core::readers::{Version, latest, pypi};
use url::Url;

use super::error::{RegistryError, Result};
use super::fetch::{self, MAX_METADATA_BYTES, under};
use super::tool::{address, ask, variable};
use crate::{Client, Request, follow};

const SIMPLE_FORMATS: &str = "application/vnd.pypi.simple.v1+json, text/html;q=0.1";

/// Resolves Python packages through the Simple API. Clones share their connections and settings.
#[derive(Clone)]
pub struct PythonIndex(Arc<Shared>);

struct Shared {
    client: Client,
    addresses: OnceCell<Result<Vec<Url>>>,
    uv: Option<PathBuf>,
}

impl PythonIndex {
    /// A client of one index, given the address of its Simple API.
    pub fn new(user_agent: &str, simple: Url) -> Self {
        let addresses = OnceCell::new_with(Some(Ok(vec![simple])));
        Self(Arc::new(Shared { client: fetch::client(user_agent), addresses, uv: None }))
    }

    /// A client of the indexes that the program `uv` is configured to use, or without one, of
    /// pip's. They are looked up on first use.
    pub fn configured(user_agent: &str, uv: Option<PathBuf>) -> Self {
        Self(Arc::new(Shared { client: fetch::client(user_agent), addresses: OnceCell::new(), uv }))
    }

    /// The indexes in the order that they are searched, the default last. **An address may hold a
    /// password.**
    pub async fn addresses(&self) -> Result<&[Url]> {
        let look_up = || async {
            match &self.0.uv {
                Some(uv) => indexes_of_uv(uv).await,
                None => Ok(vec![index_without_uv().await?]),
            }
        };
        self.0.addresses.get_or_init(look_up).await.as_deref().map_err(Clone::clone)
    }

    /// Every version, lowest first, from the first index that has the project.
    pub async fn versions(&self, id: &PackageId) -> Result<Vec<Version>> {
        pypi::read_simple(&self.page(id).await?.1).map_err(RegistryError::unavailable)
    }

    /// The given version as the index spells it, or with `None`, the one an installer would choose.
    pub async fn resolve(&self, id: &PackageId, version: Option<&str>) -> Result<Version> {
        let versions = self.versions(id).await?;
        let found = version.map_or_else(|| latest(&versions), |v| pypi::find(&versions, v));
        found.cloned().ok_or_else(|| RegistryError::no_such_version(id, version))
    }

    /// The file name and bytes of a version's source archive, if it has one in the usual form.
    pub async fn source_archive(
        &self,
        id: &PackageId,
        version: &str,
    ) -> Result<Option<(String, Vec<u8>)>> {
        let (address, page) = self.page(id).await?;
        let Some(archive) = pypi::source_archive(&page, version) else { return Ok(None) };
        let url = follow(&address, &archive.url).ok_or_else(RegistryError::bad_link)?;
        let request = fetch::download(Request::at(url));
        let Some(bytes) = fetch::get(&self.0.client, request).await? else { return Ok(None) };
        let actual = || hex::encode(Sha256::digest(&bytes));
        if archive.sha256.is_some_and(|expected| !expected.eq_ignore_ascii_case(&actual())) {
            return Err(RegistryError::WrongHash);
        }
        Ok(Some((archive.name, bytes)))
    }

    async fn page(&self, id: &PackageId) -> Result<(Url, Vec<u8>)> {
        for index in self.addresses().await? {
            let url = under(index, &format!("{}/", id.name()));
            let request = Request::at(url.clone()).header("accept", SIMPLE_FORMATS);
            let request = request.limit(MAX_METADATA_BYTES);
            if let Some(page) = fetch::get(&self.0.client, request).await? {
                return Ok((url, page));
            }
        }
        Err(RegistryError::NoSuchPackage(id.clone()))
    }

    /// A request for a project's metadata in the default index's JSON API, for a caller that sends
    /// its own. That API lies beside the Simple one.
    pub async fn project_request(&self, id: &PackageId) -> Result<Request> {
        let mut request = Request::new(["pypi", id.name(), "json"]).limit(MAX_METADATA_BYTES / 2);
        request.base = self.addresses().await?.last().map(|simple| {
            let mut root = simple.clone();
            root.set_path(simple.path().trim_end_matches('/').trim_end_matches("/simple"));
            root
        });
        Ok(request)
    }
}

impl fmt::Debug for PythonIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PythonIndex").field("uv", &self.0.uv).finish_non_exhaustive()
    }
}

async fn indexes_of_uv(uv: &Path) -> Result<Vec<Url>> {
    let args =
        ["pip", "compile", "--emit-index-url", "--no-header", "--offline", "--no-cache", "-"];
    let answer = ask(uv, &args).await?;
    let indexes: Vec<_> = (["--extra-index-url ", "--index-url "].iter())
        .flat_map(|flag| answer.lines().filter_map(move |line| line.strip_prefix(flag)))
        .filter_map(|index| address(index, "uv's index").ok())
        .collect();
    if indexes.is_empty() {
        return Err(RegistryError::NotConfigured("uv names no http(s) index".into()));
    }
    Ok(indexes)
}

async fn index_without_uv() -> Result<Url> {
    for name in ["UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"] {
        if let Some(index) = variable(name) {
            return address(&index, name);
        }
    }
    let python = Path::new("python3");
    if let Ok(index) = ask(python, &["-m", "pip", "config", "get", "global.index-url"]).await {
        return address(&index, "pip's `index-url` setting");
    }
    // pip states its default only in its help.
    let help = ask(python, &["-m", "pip", "download", "--help"]).await?;
    let default = || {
        let (_, option) = help.split_once("--index-url")?;
        option.split_once("(default")?.1.split(')').next()
    };
    address(default().unwrap_or_default(), "the default index in pip's help")
}
