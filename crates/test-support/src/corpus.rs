//! The corpus of real data, which is other people's and so is not in the repository.

use std::path::{Path, PathBuf};

/// A path in the folder that `TOOLTALLY_CORPUS` names.
///
/// The test's name must start with `corpus_`. Without a corpus, `.ci/run` skips tests by that name.
pub fn corpus(relative: &str) -> PathBuf {
    let thread = std::thread::current();
    let test = thread.name().and_then(|path| path.rsplit("::").next()).unwrap_or("main");
    assert!(test == "main" || test.starts_with("corpus_"), "name this test corpus_{test}");
    let root = std::env::var_os("TOOLTALLY_CORPUS").expect("TOOLTALLY_CORPUS is not set");
    Path::new(&root).join(relative)
}
