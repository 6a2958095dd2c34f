//! Installs an npm package without running any of its code.

use super::step::read_package_file;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use tooltally_core::readers::{Release, npm::read_manifest};
use tooltally_core::{Observation, PackageId, Reason, text::one_line};
use url::Url;

use super::interpreters::{Runtime, all_nodes};
use super::session::{Installed, Session, Wanted};
use super::step::{Failure, Result, installer};
use super::{
    Installer,
    cache::Contents,
    ecosystem::{Ecosystem, Versions},
    egress::EgressProxy,
    ranked_programs,
};
use crate::files::{entries_in, remove_tree};
use crate::{runtime, sandbox::Job};

pub(super) struct Npm;

#[async_trait]
impl Ecosystem for Npm {
    fn runtime(&self) -> &'static str {
        "Node"
    }

    fn is_exact(&self, version: &str) -> bool {
        semver::Version::parse(version).is_ok()
    }

    async fn versions(&self, installer: &Installer, id: &PackageId) -> Versions {
        installer.npm.versions(id).await
    }

    async fn resolve(&self, session: &Session<'_>, asked: Option<&str>) -> Result<Wanted> {
        let Installer { npm, config, .. } = session.installer;
        let release = match asked {
            _ if config.publish_times => npm.resolve(session.id, asked).await?,
            // No request is needed, since bun or npm is about to look it up.
            Some(version) if self.is_exact(version) => {
                return Ok(Wanted { version: version.to_owned(), ..Wanted::default() });
            }
            _ => npm.manifest(session.id, asked).await?,
        };
        if !self.is_exact(&release.version) {
            let detail = "the registry gave a version that is not valid";
            return Err(Failure::new(Reason::RegistryUnavailable, detail));
        }
        let integrity = release.tarball.and_then(|tarball| tarball.integrity);
        let Release { version, published_at, .. } = release;
        Ok(Wanted { version, published_at, integrity, ..Wanted::default() })
    }

    /// Installs with bun. If that fails, npm's result counts, as npm is what users have.
    async fn install(
        &self,
        session: &Session<'_>,
        wanted: &Wanted,
        files: &Path,
    ) -> Result<Contents> {
        let id = session.id;
        let npm = session.installer.npm();
        session.node().await?;
        let settings = npm.settings().await?;
        let project = json!({"private": true, "dependencies": {id.name(): wanted.version}});
        fs::write(files.join("package.json"), project.to_string())?;
        let npmrc = files.join(".npmrc");
        let mut file = fs::File::options().write(true).create_new(true).mode(0o600).open(&npmrc)?;
        file.write_all(settings.to_npmrc().as_bytes())?;

        let by_bun = match session.bun().await.filter(|_| !wanted.republished) {
            Some(bun) => session.bun_install(bun, wanted, files).await,
            None => Err(Failure::missing("bun")),
        };
        match by_bun {
            // bun silently skips a package that is for another platform.
            Ok(()) if files.join("node_modules").join(id.name()).exists() => {}
            Err(slow) if slow.reason() == Reason::InstallTimeout => return Err(slow),
            _ => {
                // Asking the registry gives a clearer error if it is down or lacks the package.
                let release = npm.manifest(id, Some(&wanted.version)).await?;
                let tarball = release.tarball.and_then(|tarball| tarball.url.parse().ok());
                session.npm_install(files, tarball).await?;
            }
        }
        // It holds the tokens, and the server may read this folder.
        fs::remove_file(npmrc)?;
        contents(id, files)
    }

    async fn interpreter(&self, session: &Session<'_>, _: &Path) -> Result<PathBuf> {
        session.node().await.map(Path::to_owned)
    }

    fn prepare_start(&self, job: &mut Job, files: &Path) {
        job.path.push(files.join("node_modules/.bin"));
    }

    async fn repair(&self, server: &mut Installed<'_>, failure: &mut Observation) -> bool {
        server.try_scripts(failure).await
    }

    fn base_interpreter(&self, node: &Path) -> Option<PathBuf> {
        Some(node.to_owned())
    }

    async fn runtimes<'a>(&self, installer: &'a Installer) -> &'a [Runtime] {
        installer.all_nodes.get_or_init(all_nodes).await
    }

    async fn switch_runtime(&self, server: &mut Installed<'_>, node: &Path) -> Result {
        // Native modules are built for one version of Node, so the scripts must run again.
        (server.interpreter, server.copy, server.scripts_tried) = (node.to_owned(), None, false);
        Ok(())
    }
}

impl Session<'_> {
    async fn bun_install(&self, bun: &Path, wanted: &Wanted, files: &Path) -> Result {
        let registry = self.installer.npm().settings().await?.registry();
        let job = installer(bun, files)
            .args(["install", "--ignore-scripts", "--no-save", "--no-progress", "--no-summary"])
            .args(["--linker=hoisted"])
            .args(wanted.is_reinstall.then_some("--no-cache"))
            .env("BUN_INSTALL_CACHE_DIR", self.cache.downloads().join("bun"))
            .env("BUN_CONFIG_REGISTRY", registry.as_str())
            .env("BUN_CONFIG_HTTP_RETRY_COUNT", "1")
            .env("DO_NOT_TRACK", "1")
            // A git dependency may need building, which bun would leave undone.
            .env("GITHUB_API_URL", "file:///")
            .env("GIT_ALLOW_PROTOCOL", "none");
        self.download(job, None).await
    }

    /// Runs an installer, which may connect only where [`EgressProxy`] lets it. `tarball` is where
    /// the registry keeps the package, which may be another host than its own.
    async fn download(&self, job: Job, tarball: Option<Url>) -> Result {
        if self.launcher.config.network {
            return self.run_installer(job).await;
        }
        let proxy = EgressProxy::start(self.installer.npm().settings().await?, tarball).await?;
        let result = self.run_installer(proxy.apply_to(job)).await;
        result.map_err(|failure| proxy.refusal().unwrap_or(failure))
    }

    async fn npm_install(&self, files: &Path, tarball: Option<Url>) -> Result {
        let npm = runtime::on_path("npm").ok_or_else(|| Failure::missing("npm"))?;
        let _ = remove_tree(&files.join("node_modules"));
        let npm = |args: &[&str]| -> Job {
            (installer(&npm, files).args(args).args(["--prefix".as_ref(), files]))
                .args(["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"])
                .args(["--loglevel=error", "--logs-max=0", "--fetch-retry-mintimeout=1000"])
                .args(["--global=false", "--engine-strict=false", "--install-links=false"])
                .args(["--prefer-online", "--package-lock", "--omit-lockfile-registry-resolved"])
                .args(["--git=false"])
                .env("npm_config_cache", self.cache.downloads().join("npm"))
                .env("npm_config_allow_git", "none")
        };
        // npm builds a git dependency even with scripts off, so look before unpacking anything.
        let resolve = npm(&["install", "--package-lock-only"]);
        self.download(resolve, tarball.clone()).await?;
        let lock = files.join("package-lock.json");
        refuse_other_origins(&read_package_file(&lock)?)?;
        self.download(npm(&["ci"]), tarball).await?;
        // These can name a private registry.
        let _ = fs::remove_file(files.join("node_modules/.package-lock.json"));
        Ok(fs::remove_file(lock)?)
    }
}

/// Refuses dependencies on git repositories, and on files outside the install.
fn refuse_other_origins(lock: &[u8]) -> Result {
    #[derive(Deserialize)]
    struct Lock {
        packages: BTreeMap<String, Locked>,
    }
    #[derive(Deserialize)]
    struct Locked {
        resolved: Option<String>,
    }

    let lock: Lock = tooltally_core::json::from_slice(lock).map_err(io::Error::other)?;
    for (path, Locked { resolved }) in lock.packages {
        let name = one_line(path.rsplit("node_modules/").next().unwrap_or_default(), 100);
        match resolved.as_deref().map(|origin| origin.trim_start_matches("file:")) {
            Some(origin) if origin.starts_with("git") => {
                let detail =
                    format!("it depends on {name} from git, which is built with the network");
                return Err(Failure::new(Reason::NeedsNetwork, detail));
            }
            Some(origin) if origin.starts_with(['.', '/']) => {
                let detail =
                    format!("it depends on {name} from a folder that is not in the package");
                return Err(Failure::new(Reason::InstallFailed, detail));
            }
            _ => {}
        }
    }
    Ok(())
}

fn contents(id: &PackageId, files: &Path) -> Result<Contents> {
    let package = Path::new("node_modules").join(id.name());
    let manifest = read_package_file(files.join(&package).join("package.json"));
    let release = (manifest.ok().and_then(|json| read_manifest(&json).ok()))
        .ok_or_else(|| Failure::new(Reason::InstallFailed, "it has no valid package.json"))?;

    let mut programs = BTreeMap::<_, PathBuf>::new();
    let links = Path::new("node_modules/.bin");
    // Start them through the links, as npx does: some check the name that they were started by.
    for link in entries_in(files.join(links)) {
        if link.path().canonicalize().is_ok_and(|file| file.starts_with(files.join(&package))) {
            let name = link.file_name();
            programs.insert(name.to_string_lossy().into_owned(), links.join(&name));
        }
    }
    // There is no link to a file that an install script has yet to make.
    for (name, file) in release.programs {
        let is_inside = !file.starts_with('/') && !file.split('/').any(|part| part == "..");
        if is_inside {
            programs.entry(name).or_insert_with(|| package.join(file));
        }
    }
    let names = files.join(&package).read_dir()?.flatten().map(|entry| entry.file_name());
    let readmes = names.filter(|name| name.to_string_lossy().to_lowercase().starts_with("readme"));
    let readme = readmes.min_by_key(|name| (name.len(), name.clone()));
    Ok(Contents {
        programs: ranked_programs(id, programs),
        runtime: release.runtime,
        readme: readme.map(|name| package.join(name)),
        built: false,
    })
}
