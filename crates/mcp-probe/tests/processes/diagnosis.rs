//! The diagnosis of real start-up errors.

use serde_json::Value;
use tooltally_mcp_probe::Outcome;
use tooltally_mcp_probe::diagnosis::{Circumstances, Stage, diagnose};
use tooltally_test_support::corpus;

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_requests_for_settings_are_told_from_crashes() {
    let rows = std::fs::read_to_string(corpus("startup-failures/failures.jsonl")).unwrap();
    let rows: Vec<Value> = rows.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let split = |cause: &str| -> (Vec<_>, Vec<_>) {
        let crashed = Circumstances { ended: true, confined: true, network: false };
        let snippets = rows
            .iter()
            .filter(|row| row["cause"] == cause)
            .map(|row| row["stderr_snippet"].as_str().unwrap());
        snippets.partition(|snippet| {
            diagnose(Stage::Start, snippet, crashed)
                .is_some_and(|found| found.reason.outcome() == Outcome::NeedsConfig)
        })
    };
    let ((found, missed), (mistaken, crashes)) = (split("needs_config"), split("crash"));
    println!(
        "{} requests found, {} crashes told apart; missed: {missed:#?}",
        found.len(),
        crashes.len()
    );
    assert!(found.len() >= 9 * missed.len() && !found.is_empty());
    assert!(mistaken.is_empty() && !crashes.is_empty(), "{mistaken:#?}");
}
