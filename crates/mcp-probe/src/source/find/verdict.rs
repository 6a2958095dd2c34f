//! Decides which findings are tools, and whether the list is whole.

use rustc_hash::{FxHashMap, FxHashSet};
use tooltally_core::{SourceList, SourceTool};

use super::{Evidence, Finder, Registration};
use crate::source::code::Expr;
use crate::source::{MAX_NAME_BYTES, MAX_TOOLS, words};

impl Finder<'_> {
    pub(super) fn verdict(mut self) -> SourceList {
        let mut kept = self.accepted();
        let package = &mut self.flow.package;
        if kept.len() > MAX_TOOLS {
            kept.truncate(MAX_TOOLS);
            package.warn(format!("only the first {MAX_TOOLS} tools are listed"));
        }
        let mut paths: Vec<_> =
            self.unresolved.iter().map(|&it| package.path_of(it).to_owned()).collect();
        paths.dedup();
        for path in paths {
            package.warn(format!("{path} registers tools whose names are only known at run time"));
        }
        if kept.is_empty() && self.unresolved.is_empty() {
            let warning = "no declaration was found; the tools may be in a dependency or a binary";
            package.warn(warning.into());
        }
        let places = package.places(kept.iter().map(|found| found.origin).collect());
        let text = |symbol| package.code.symbols[symbol].to_owned();
        let mut tools: Vec<_> = (kept.iter().zip(places))
            .map(|(found, (file, line))| SourceTool {
                name: text(found.name),
                description: found.description.map(text),
                file,
                line,
            })
            .collect();
        tools.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        let warnings = package.warnings();
        SourceList { version: String::new(), tools, incomplete: !warnings.is_empty(), warnings }
    }

    /// One finding for each name that is accepted as a tool, in the order of the source.
    fn accepted(&self) -> Vec<Registration> {
        let code = self.flow.code();
        let is_verbatim = |found: &Registration| matches!(code.expr(found.origin), Expr::Text(text, _) if text == found.name);
        let origins = |is: &dyn Fn(&Registration) -> bool| -> FxHashSet<_> {
            self.findings.iter().filter(|found| is(found)).map(|found| found.origin).collect()
        };
        let of_others = origins(&|found| found.evidence == Evidence::NotATool);
        // `search` is no tool where a helper turns it into `docs_search`.
        let renamed = origins(&|found| found.evidence != Evidence::NotATool && !is_verbatim(found));
        let is_settled = self.is_settled();
        let is_accepted = |found: &&Registration| {
            let name = &code.symbols[found.name];
            let is_plain = words::is_tool_name(name)
                && !(is_verbatim(found) && renamed.contains(&found.origin));
            match found.evidence {
                Evidence::Registered => (1..=MAX_NAME_BYTES).contains(&name.len()),
                Evidence::Defined => is_plain && !(is_settled && of_others.contains(&found.origin)),
                Evidence::Resembles => {
                    is_plain && !is_settled && !of_others.contains(&found.origin)
                }
                Evidence::NotATool => false,
            }
        };
        let mut best = FxHashMap::default();
        let mut ranked: Vec<_> = self.findings.iter().filter(is_accepted).copied().collect();
        ranked.sort_by_key(|found| (found.evidence, found.origin));
        for found in ranked {
            let first = best.entry(found.name).or_insert(found);
            first.description = first.description.or(found.description);
        }
        let mut kept: Vec<_> = best.into_values().collect();
        kept.sort_by_key(|found| (found.origin, found.name));
        kept
    }
}
