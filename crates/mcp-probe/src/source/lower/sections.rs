//! Finds the SDK and other packages' samples in a bundle, by the paths that bundlers leave in
//! comments.

use std::ops::Range;

use oxc_ast::ast::Program;

use crate::source::triage::is_sample;

const SDK_FOLDERS: [&str; 4] = [
    "@modelcontextprotocol/sdk/",
    "@modelcontextprotocol/server/",
    "@modelcontextprotocol/client/",
    "@modelcontextprotocol/core/",
];

pub(super) fn of_sdk_and_samples(program: &Program) -> Vec<Range<u32>> {
    let headings: Vec<_> = (program.comments.iter())
        .filter_map(|comment| {
            let text = comment.span.source_text(program.source_text).strip_prefix("//")?;
            let path = text.trim_start_matches("#region").trim();
            (!path.contains(' ')).then_some((comment.span.start, path))
        })
        .collect();
    let is_foreign = |path: &str| {
        path.rsplit_once("node_modules/").is_some_and(|(_, path)| {
            SDK_FOLDERS.iter().any(|folder| path.starts_with(folder)) || is_sample(path)
        })
    };
    (headings.windows(2))
        .filter(|pair| is_foreign(pair[0].1))
        .map(|pair| pair[0].0..pair[1].0)
        .collect()
}
