//! Which files are worth parsing.

use super::words::mentions;
use crate::pattern::pattern;

pub(super) const EXTENSIONS: [&str; 9] =
    ["js", "mjs", "cjs", "ts", "mts", "cts", "jsx", "tsx", "json"];

const SAMPLE_FOLDERS: [&str; 19] = [
    "test",
    "tests",
    "spec",
    "e2e",
    "fixture",
    "fixtures",
    "mocks",
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "template",
    "templates",
    "docs",
    "coverage",
    "benchmarks",
    "evals",
];
const SAMPLE_WORDS: [&str; 6] = ["test", "spec", "e2e", "example", "sample", "mock"];

/// From this size a file is a bundle, in which the word "tool" is bound to occur.
const BUNDLE_BYTES: usize = 200_000;

/// Whether a file is code or data of the package's own.
pub(super) fn is_source(path: &str) -> bool {
    let Some((stem, extension)) = path.rsplit_once('.') else { return false };
    EXTENSIONS.contains(&extension) && !stem.ends_with(".d") && !is_dependency(path)
}

pub(super) fn is_dependency(path: &str) -> bool {
    path.split('/').any(|folder| folder == "node_modules")
}

/// Whether a file is a test, an example or a template. Under `tools/`, such words are topics.
pub(super) fn is_sample(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let (folders, mut parts) = (folders.split('/'), file.split('.'));
    let is_topical = |folder: &str| folder == "tools";
    let first_word = parts.next().and_then(|stem| stem.split(['-', '_']).next());
    parts.any(|part| SAMPLE_WORDS.contains(&part))
        || folders.clone().any(|folder| folder.starts_with("__") || folder.starts_with('.'))
        || folders.clone().take_while(|it| !is_topical(it)).any(|it| SAMPLE_FOLDERS.contains(&it))
        || (first_word.is_some_and(|it| SAMPLE_WORDS.contains(&it))
            && !folders.clone().any(is_topical))
}

/// Whether a file may hold a declaration or a call that leads to one.
pub(super) fn may_declare(path: &str, text: &str) -> bool {
    if path.ends_with(".json") {
        pattern!(r#""inputSchema"|"tools""#).is_match(text)
    } else if text.len() >= BUNDLE_BYTES {
        pattern!(r#"(?-u)inputSchema|[tT]ools?\)?\(|tools/list|ListTools|\btools"?:"#)
            .is_match(text)
    } else {
        let signs = || pattern!("[tT]ool|TOOL|inputSchema|description|[rR]egist|RequestHandler");
        mentions(path, "tool") || signs().is_match(text)
    }
}

/// Whether a file that is started or imported may declare tools with what it is given.
pub(super) fn may_continue(path: &str, text: &str) -> bool {
    (text.len() < BUNDLE_BYTES && !path.ends_with(".json")) || may_declare(path, text)
}
