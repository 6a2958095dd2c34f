//! Finds bun and uv, or fetches pinned builds from their makers' own packages.

use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tooltally_core::{PackageId, Reason, Registry};

use super::interpreters::{dotted, version_of};
use super::step::{Failure, Result, blocking, installer};
use super::{Installer, cache::Cache, session::Session};
use crate::runtime;

/// The version of bun that is fetched when none is on `PATH`.
const BUN_VERSION: &str = "1.4.4";
/// The version of uv that is fetched when none is on `PATH`.
const UV_VERSION: &str = "0.13.8";
/// Older ones ignore parts of `.npmrc`, and would ask the wrong registry for a private package.
const OLDEST_BUN: [u64; 2] = [1, 2];

const UV_WHEELS_SHA256: [&str; 6] = [
    "e18a57b8b352eb7c8feb317b9f6f533c8f0ad9673fd6cf34bbe3cf1a9f6a8984",
    "0b3e8b1a4f5e405e31e2ff33de8af4744831e9f7338539671efbd8c3c94e791d",
    "5337c30bb893b4f9ce0ceb921ba2da0d13f649da644f40ad3bef84083bef0203",
    "29451c60f5e8b07403e0a175d5229efc36b0289b34143ff4aaa499a5dd52553a",
    "b7124ca1956ec2e476a1003ea5715a15f0266afaec37f4dc9c6972ba8183e6d1",
    "62b6943c7fd64fac6854f780bea6e0359e5a5bc3241f83ee357bb38276afac49",
];

/// The platform's package of bun, and its integrity.
fn bun_build() -> Option<(&'static str, &'static str)> {
    use std::env::consts::{ARCH, OS};
    Some(match (OS, ARCH, cfg!(target_env = "musl")) {
        ("linux", "x86_64", false) => (
            "linux-x64-baseline",
            "sha512-FBU6T21NT+i+rESbi0Z8A8G5xN51c+WZ0v6pIjI6szSzOlqVNv64nf7FPnwNIyxKD1M7Wg5cEobLC/QbzCeLtA==",
        ),
        ("linux", "aarch64", false) => (
            "linux-aarch64",
            "sha512-ZTVtpf9zmHSBVPX1sBwe5agGb/rN34yPGg/Hby8e2Ax2uCUA2URZKlZH7qLntK7qaFJCMXh9v0GWNYN2zINz1w==",
        ),
        ("linux", "x86_64", true) => (
            "linux-x64-musl",
            "sha512-lEEjNOJJrbGZu2NVcPI4uXdILcpspezWkA8R/Jr0RCGhM6zQd0Y7JBIIKNAmbX59EeWpeEz7Q78iLbpcAUypUA==",
        ),
        ("linux", "aarch64", true) => (
            "linux-aarch64-musl",
            "sha512-QFd0P+mHJxbZFbUla4MgiE5OwxysHaUIYxL2pPNkpWtaI7v4ShOpr8OhBmsuyB0xn5rv/ZJnPsj2y8+bB9+g/A==",
        ),
        ("macos", "aarch64", _) => (
            "darwin-aarch64",
            "sha512-zW/hxwc8sJAILGwB5eTC4i48ouGXf0V4lrxmEOk3JIE6JkYVW1TZh1E2pIempqsezgW1sckTIIDudFON8bJ2Mw==",
        ),
        ("macos", "x86_64", _) => (
            "darwin-x64",
            "sha512-oKGcxLsvh4oHjAo28nPm8c/xN0o/OmGyj1IHYc94vprkWsW2hNg2keEZt5f40cI5Hvu4jDlSRTR0UNpv1UIAxw==",
        ),
        _ => return None,
    })
}

/// A runtime or installer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program {
    /// Its command.
    pub name: &'static str,
    /// Its version and path, if there is one that would be used.
    pub found: Option<(String, PathBuf)>,
    /// The version that is downloaded when there is none.
    pub pinned: Option<&'static str>,
}

impl Installer {
    /// Looks for Node, npm, bun, Python and uv. Nothing is downloaded.
    pub async fn programs(&self) -> Vec<Program> {
        let look_for = async |(name, pinned): (&'static str, Option<&'static str>)| {
            let fetched =
                pinned.map(|version| self.config.cache.join(format!("tools/{name}-{version}")));
            let mut found = None;
            for path in runtime::find(name).await.into_iter().chain(fetched) {
                let usable =
                    version_of(&path).await.filter(|v| name != "bun" || v[..] >= OLDEST_BUN[..]);
                found = found.or(usable.map(|version| (dotted(&version), path)));
            }
            Program { name, found, pinned }
        };
        let wanted = [
            ("node", None),
            ("npm", None),
            ("bun", Some(BUN_VERSION)),
            ("python3", None),
            ("uv", Some(UV_VERSION)),
        ];
        futures_util::future::join_all(wanted.map(look_for)).await
    }
}

impl Cache {
    fn tool(&self, name: &str, version: &str) -> io::Result<(PathBuf, PathBuf)> {
        let folder = self.root.join("tools");
        fs::create_dir_all(&folder)?;
        Ok((folder.join(format!("{name}-{version}")), folder))
    }
}

impl Session<'_> {
    /// A bun that works on this machine, if there is one or one can be fetched.
    pub(super) async fn bun(&self) -> Option<&Path> {
        let runs = async |bun: PathBuf| {
            let version = version_of(&bun).await?;
            (version[..] >= OLDEST_BUN[..]).then_some(bun)
        };
        let find = || async {
            if let Some(bun) = runtime::on_path("bun")
                && let Some(bun) = runs(bun).await
            {
                return Some(bun);
            }
            runs(self.fetch_bun().await?).await
        };
        self.installer.bun.get_or_init(find).await.as_deref()
    }

    async fn fetch_bun(&self) -> Option<PathBuf> {
        let (bun, folder) = self.cache.tool("bun", BUN_VERSION).ok()?;
        if bun.exists() {
            return Some(bun);
        }
        let (platform, integrity) = bun_build().filter(|_| self.installer.config.fetch_tools)?;
        let id = PackageId::new(Registry::Npm, &format!("@oven/bun-{platform}")).ok()?;
        let npm = self.installer.npm();
        let mut release = npm.manifest(&id, Some(BUN_VERSION)).await.ok()?;
        release.tarball.as_mut()?.integrity = Some(integrity.to_owned());
        let tarball = npm.tarball(&id, &release).await.ok()?;
        let unpack = move || {
            let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(&tarball[..]));
            let mut entries = archive.entries()?.flatten();
            let program = entries.find(|entry| &*entry.path_bytes() == b"package/bin/bun");
            let draft = tempfile::tempdir_in(folder)?;
            let path = draft.path().join("bun");
            let mut file =
                fs::File::options().write(true).create_new(true).mode(0o755).open(&path)?;
            io::copy(&mut program.ok_or(io::ErrorKind::NotFound)?, &mut file)?;
            drop(file);
            fs::rename(path, &bun).map(|()| bun)
        };
        blocking(unpack).await.ok()
    }

    pub(super) async fn uv(&self) -> Result<&Path> {
        let find = || async {
            match &self.installer.own_uv {
                Some(uv) => Ok(uv.clone()),
                None => self.fetch_uv().await,
            }
        };
        self.installer.uv.get_or_try_init(find).await.map(PathBuf::as_path)
    }

    async fn fetch_uv(&self) -> Result<PathBuf> {
        let (uv, folder) = self.cache.tool("uv", UV_VERSION)?;
        if uv.exists() {
            return Ok(uv);
        }
        if !self.installer.config.fetch_tools {
            return Err(Failure::missing("uv"));
        }
        let draft = tempfile::tempdir_in(folder)?;
        let hashes = UV_WHEELS_SHA256.map(|hash| format!(" --hash=sha256:{hash}")).concat();
        fs::write(draft.path().join("wanted.txt"), format!("uv=={UV_VERSION}{hashes}"))?;
        let pip = installer(self.python().await?, draft.path())
            .args(["-m", "pip", "install", "--quiet", "--no-input", "--no-cache-dir", "--no-user"])
            .args(["--only-binary=:all:", "--require-hashes", "-r", "wanted.txt", "--target", "uv"])
            .env("PIP_INDEX_URL", self.default_index().await?)
            .env("PIP_REQUIRE_VIRTUALENV", "0");
        if let Err(mut failure) = self.run_installer(pip).await {
            if failure.reason().outcome() != tooltally_core::Outcome::Error {
                failure.0.set_reason(Reason::RuntimeMissing);
            }
            let cause = failure.0.detail.take().unwrap_or_default();
            failure.0.detail =
                Some(format!("uv is not on PATH, and pip could not fetch it: {cause}"));
            return Err(failure);
        }
        fs::rename(draft.path().join("uv/bin/uv"), &uv)?;
        Ok(uv)
    }
}
