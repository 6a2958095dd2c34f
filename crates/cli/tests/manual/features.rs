//! A Cargo feature may add to a library's API, and never changes what a call does. A build of the
//! workspace switches every feature on, so no test of behaviour would notice.

use std::path::Path;

const ITEMS: [&str; 8] = ["pub", "mod ", "use ", "fn ", "impl", "struct ", "const ", "static "];

/// Whether code begins an item, a variant or the arm of a match, rather than a step of a function.
fn may_be_optional(code: &str) -> bool {
    ITEMS.iter().any(|start| code.starts_with(start)) || code.starts_with(char::is_uppercase)
}

#[test]
fn no_feature_switches_a_step_of_a_function() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = walkdir::WalkDir::new(crates).into_iter().map(|entry| entry.unwrap().into_path());
    let is_source = |path: &Path| {
        path.extension() == Some("rs".as_ref()) && path.iter().any(|part| part == "src")
    };
    let mut gated = 0;
    for path in files.filter(|path| is_source(path)) {
        let source = std::fs::read_to_string(&path).unwrap();
        assert!(!source.contains("cfg!(feature"), "{}", path.display());
        let mut lines = source.lines().map(str::trim);
        while lines.any(|line| line.starts_with("#[cfg(") && line.contains("feature")) {
            let code = lines.find(|line| !line.starts_with(['#', '/'])).unwrap();
            assert!(may_be_optional(code), "{}: {code}", path.display());
            gated += 1;
        }
    }
    assert!(gated > 0);
}
