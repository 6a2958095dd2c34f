//! Builds a wheel from a source archive: confined, offline, and in a throwaway folder.

use std::fs;
use std::io::Read;
use std::path::Path;

use tooltally_core::{PackageId, Reason, Registry};

use super::session::Session;
use super::step::{self, Failure, Result};
use crate::{diagnosis::Stage, pattern::pattern, sandbox::Job};

const MAX_PYPROJECT_BYTES: u64 = 1 << 20;
const MAX_SEARCHED_BYTES: u64 = 1 << 30;

/// A project, and its version when one is demanded.
pub(super) type Source = (PackageId, Option<String>);

/// The project that uv could have installed had it been allowed to build.
pub(super) fn missing_wheel(output: &str) -> Option<Source> {
    let name = &pattern!("Wheels are required for `([^`]+)`").captures(output)?[1];
    let mut pins =
        pattern!(r"([A-Za-z0-9._-]+)==([0-9][A-Za-z0-9.!+]*[A-Za-z0-9])").captures_iter(output);
    let version = pins.by_ref().filter(|pin| &pin[1] == name).last().map(|pin| pin[2].to_owned());
    Some((PackageId::new(Registry::Pypi, name).ok()?, version))
}

impl Session<'_> {
    pub(super) async fn build_wheel(
        &self,
        python: &Path,
        (id, version): &Source,
        wheels: &Path,
    ) -> Result {
        let cannot =
            |why: &str| Failure::new(Reason::NeedsNetwork, format!("{id} has no wheel, and {why}"));
        let index = self.installer.python_index();
        let version = index.resolve(id, version.as_deref()).await;
        let version = version.map_err(|error| cannot(&error.to_string()))?;
        let archive = index.source_archive(id, &version.version).await?;
        let (name, archive) =
            archive.ok_or_else(|| cannot("no source archive that we can build"))?;
        let requirements = build_requirements(&archive);
        // Anything but a name with a version range would have uv fetch and build it unconfined.
        if !requirements.iter().all(|text| is_plain_requirement(text)) {
            return Err(cannot("its build tools are not on the index"));
        }

        let build = self.cache.begin(id, "build")?;
        let (folder, tools) = (build.files(), build.files().join("tools"));
        fs::write(folder.join(&name), archive)?;
        self.new_environment(python, &tools).await?;
        // Copies, since the build may write here.
        let add_tools = self.add_wheels(&tools, &requirements, "copy").await?;
        self.run_installer(add_tools).await.map_err(|failure| match failure.reason() {
            Reason::InstallFailed => cannot("neither have its build tools"),
            _ => failure,
        })?;

        let uv = self.uv().await?.canonicalize()?;
        let mut job =
            Job { cwd: Some(folder.clone()), writable: vec![folder.clone()], ..Job::new(&uv) }
                .args(["build", "--wheel", "--no-build-isolation", "--offline", "--no-config"])
                .args(["--no-python-downloads", "--python", "tools/bin/python"])
                .args(["--out-dir", "out", &name]);
        job.allow_runtime(python);
        job.readable.push(uv);
        step::run(&self.sandbox, Stage::Script, job).await?;

        let out = folder.join("out");
        // The build could have left a link to anything.
        let made = out.symlink_metadata()?.is_dir().then(|| out.read_dir()).transpose()?;
        for entry in made.into_iter().flatten().flatten() {
            if entry.file_type()?.is_file() && entry.path().extension().is_some_and(|e| e == "whl")
            {
                fs::rename(entry.path(), wheels.join(entry.file_name()))?;
            }
        }
        Ok(())
    }
}

/// Whether a requirement is a name with at most extras, a range and markers.
pub(super) fn is_plain_requirement(text: &str) -> bool {
    let plain = pattern!(
        r"^[A-Za-z0-9][A-Za-z0-9._-]* *(?:\[[A-Za-z0-9, ._-]*\])? *(?:[(<>=!~][ -9<->A-Za-z~]*)?(?:;[ -~]*)?$"
    );
    let is_archive = pattern!(r"(?i-u)^[a-z0-9._-]*\.(?:whl|zip|t?gz|tar|t?bz2?|t?xz|zst)\b");
    plain.is_match(text)
        && !is_archive.is_match(text)
        && !text.split(';').next().unwrap_or_default().contains('/')
}

/// `build-system.requires`, or what pip assumes without it.
fn build_requirements(archive: &[u8]) -> Vec<String> {
    let declared = || {
        let mut archive =
            tar::Archive::new(flate2::read::GzDecoder::new(archive).take(MAX_SEARCHED_BYTES));
        let is_pyproject = |path: &Path| path.iter().skip(1).eq(["pyproject.toml"]);
        let mut entries = archive.entries().ok()?.map_while(std::io::Result::ok);
        let entry = entries.find(|entry| entry.path().is_ok_and(|path| is_pyproject(&path)))?;
        let project: toml::Table =
            std::io::read_to_string(entry.take(MAX_PYPROJECT_BYTES)).ok()?.parse().ok()?;
        project.get("build-system")?.get("requires")?.clone().try_into().ok()
    };
    let declared = declared().filter(|tools: &Vec<_>| !tools.is_empty());
    declared.unwrap_or_else(|| vec!["setuptools".into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_tools_come_from_the_index_alone() {
        for plain in [
            "hatchling",
            "setuptools >= 61, <80",
            "scm[toml]~=8.1",
            "tomli; python_version < '3.11'",
        ] {
            assert!(is_plain_requirement(plain), "{plain}");
        }
        for other in
            ["a @ https://a.example/a.zip", "--index-url=x", "./tools", "a.tar.gz", "git+ssh://a"]
        {
            assert!(!is_plain_requirement(other), "{other}");
        }
    }
}
