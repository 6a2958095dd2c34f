//! A file with one target a line.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tooltally_audit::input;
use tooltally_census::Target;

/// What a spreadsheet or an editor may leave around a line.
const PADDING: &str = "\",;\u{feff}\u{200b}\u{1a}";

/// Skips blank lines and `#` comments.
pub(super) fn read(path: &Path) -> Result<Vec<Target>> {
    let (name, text) = (input::name(path), input::text(path, 64 << 20)?.replace("\r\n", "\n"));
    let mut targets = Vec::new();
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        let line = line.split(" #").next().unwrap_or_default();
        let line = line.trim_matches(|c: char| c.is_whitespace() || PADDING.contains(c));
        // A parse error would quote the line, and a line of JSON may hold API keys.
        ensure!(
            !line.starts_with(['{', '[']),
            "{name} is not a list of targets; for a client's config file, use --config"
        );
        if !line.is_empty() && !line.starts_with('#') {
            targets.push(line.parse().with_context(|| format!("{name}, line {number}"))?);
        }
    }
    ensure!(!targets.is_empty(), "{name} names no target");
    Ok(targets)
}
