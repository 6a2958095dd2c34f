//! Replacing the published folder all at once, without losing what others keep in it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::error::{At, Error, Result};
use crate::files::{DataFile, walk};

/// Lists the files that we wrote, so that the next version can tell them from other people's.
const INVENTORY: &str = ".tooltally-files";

/// The next version of a folder, built beside it. Dropping it leaves the folder as it was.
pub(super) struct Staging {
    public: PathBuf,
    next: PathBuf,
}

impl Staging {
    /// Starts an empty version, clearing up after a process that was killed.
    pub(super) fn begin(public: &Path) -> Result<Self> {
        // If `public` is a symlink, such as one into a web root, replace its target.
        let public = public.canonicalize().or_else(|_| std::path::absolute(public)).at(public)?;
        let (next, aside) = (sibling(&public, "next"), sibling(&public, "old"));
        if aside.exists() && !public.exists() {
            fs::rename(&aside, &public).at(&public)?;
        }
        for leftover in [&next, &aside].into_iter().filter(|path| path.exists()) {
            fs::remove_dir_all(leftover).at(leftover)?;
        }
        fs::create_dir_all(&next).at(&next)?;
        Ok(Self { public, next })
    }

    /// The folder to write into.
    pub(super) fn dir(&self) -> &Path {
        &self.next
    }

    /// Links in the files that are not ours, calls `before_swap`, and swaps the folders. Returns
    /// the relative paths of those files.
    pub(super) fn exchange(self, before_swap: impl FnOnce() -> Result<()>) -> Result<Vec<PathBuf>> {
        let mut carried = Vec::new();
        let is_first = !self.public.exists();
        if !is_first {
            carried = self.carry_over()?;
            fs::set_permissions(&self.next, self.public.metadata().at(&self.public)?.permissions())
                .at(&self.next)?;
        }
        self.protect_line_endings()?;
        before_swap()?;
        let swapped = if is_first { fs::rename(&self.next, &self.public) } else { self.swap() };
        swapped.map_err(|source| Error::Exchange { path: self.public.clone(), source })?;
        Ok(carried)
    }

    /// Lists the files written so far. Returns their number, and their size with the list.
    pub(super) fn write_inventory(&self) -> Result<(usize, u64)> {
        let (mut paths, mut bytes) = (Vec::new(), 0);
        walk(&self.next, &mut |path, entry| {
            let metadata = entry.metadata()?;
            if metadata.is_file() {
                bytes += metadata.len();
                paths.push(format!("{}\n", path.display()));
            }
            Ok(true)
        })
        .at(&self.next)?;
        paths.sort_unstable();
        let (path, text) = (self.next.join(INVENTORY), paths.concat());
        let mut file = File::create(&path).at(&path)?;
        // Only this file is synced, since the others can be rebuilt after a power cut.
        file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).at(&path)?;
        Ok((paths.len(), bytes + text.len() as u64))
    }

    /// Git on Windows would otherwise change the line endings of a clone, and so every hash. The
    /// file is left out of the inventory, so that from then on it is the operator's to edit.
    fn protect_line_endings(&self) -> Result<()> {
        let path = self.next.join(".gitattributes");
        if path.symlink_metadata().is_ok() {
            return Ok(());
        }
        fs::write(&path, "data/** -text\n").at(&path)
    }

    fn carry_over(&self) -> Result<Vec<PathBuf>> {
        let inventory = fs::read_to_string(self.public.join(INVENTORY)).ok();
        let listed = inventory.iter().flat_map(|text| text.lines()).chain([INVENTORY]);
        let listed: HashSet<&Path> = listed.flat_map(|path| Path::new(path).ancestors()).collect();
        // A census that was copied without its dotfiles has lost its inventory.
        let is_bare_census = inventory.is_none() && self.public.join("data/manifest.json").exists();
        let is_ours = |path: &Path| {
            let in_data = path.strip_prefix("data").ok().and_then(Path::to_str);
            listed.contains(path)
                || in_data.is_some_and(|path| path.parse::<DataFile>().is_ok())
                || is_bare_census && path.iter().take(1).any(|top| self.next.join(top).exists())
        };
        let mut foreign = Vec::new();
        walk(&self.public, &mut |path, _| {
            if !is_ours(path) {
                foreign.push(path.to_owned());
            }
            Ok(true)
        })
        .at(&self.public)?;
        foreign.iter().try_for_each(|path| self.link_in(path))?;
        foreign.retain(|path| !self.next.join(path).is_dir());
        Ok(foreign)
    }

    fn link_in(&self, path: &Path) -> Result<()> {
        let (from, to) = (self.public.join(path), self.next.join(path));
        let theirs = from.symlink_metadata().at(&from)?;
        if to.symlink_metadata().is_ok_and(|ours| !(theirs.is_dir() && ours.is_dir())) {
            return Err(Error::NotOurs(from));
        }
        if theirs.is_dir() {
            fs::create_dir_all(&to).at(&to)?;
            // A read-only folder could be neither filled now nor removed later.
            let mode = Some(theirs.permissions()).filter(|mode| !mode.readonly());
            return mode.map_or(Ok(()), |mode| fs::set_permissions(&to, mode).at(&to));
        }
        fs::create_dir_all(to.parent().unwrap_or(&self.next)).at(&to)?;
        // Another user's file may be readable, but not linkable.
        fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop)).at(&from)
    }

    /// Leaves the old version at `next`.
    fn swap(&self) -> io::Result<()> {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            if renameat_with(CWD, &self.next, CWD, &self.public, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
        }
        // Some file systems, such as NFS, cannot exchange. `begin` recovers from a crash here.
        let aside = sibling(&self.public, "old");
        fs::rename(&self.public, &aside)?;
        fs::rename(&self.next, &self.public).inspect_err(|_| {
            let _ = fs::rename(&aside, &self.public);
        })?;
        fs::rename(&aside, &self.next)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be removed now is tried again, and reported, by the next `begin`.
        let _ = fs::remove_dir_all(&self.next);
    }
}

fn sibling(public: &Path, suffix: &str) -> PathBuf {
    let name = public.file_name().unwrap_or_default().display();
    public.with_file_name(format!(".{name}.{suffix}"))
}
