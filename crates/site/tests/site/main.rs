//! The site, published from made-up censuses. `browser.rs` reads it in Chromium, and the rest as
//! files. What each test published stays in `target/tmp/site/`, to be looked at.

mod browser;
mod figures;
mod fixtures;
mod pages;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tooltally_census::report;
use tooltally_site::server_path;

use fixtures::Fixture;

/// A published site. Its folder is named `public`, and has a parent of its own.
struct Published(PathBuf);

impl Published {
    fn new(name: &str, fixture: &Fixture) -> Self {
        let parent = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site").join(name);
        let _ = fs::remove_dir_all(&parent);
        fs::create_dir_all(&parent).unwrap();
        let public = parent.join("public");
        let staged = report::stage(&fixture.store, &fixture.options, &public).unwrap();
        tooltally_site::build(staged.report(), staged.dir()).unwrap();
        staged.commit().unwrap();
        Self(public)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    fn server(&self, id: &str) -> String {
        self.read(&server_path(id))
    }

    /// Every file, by its path from the site's root.
    fn files(&self) -> BTreeMap<String, String> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.0.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    let name = path.strip_prefix(&self.0).unwrap().to_str().unwrap();
                    files.insert(name.to_owned(), self.read(name));
                }
            }
        }
        files
    }
}

/// The value of each attribute of this name, quoted or not, with what follows its tag.
fn attributes<'a>(html: &'a str, name: &str) -> Vec<(&'a str, &'a str)> {
    let name = format!(" {name}=");
    let tags = html.split('<').filter_map(|piece| piece.split_once('>'));
    let found = tags.filter_map(|(tag, text)| {
        let value = tag.split_once(&name)?.1;
        let value = match value.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => value.split(' ').next()?,
        };
        Some((value, text.trim()))
    });
    found.collect()
}
