use std::fs;

use tooltally_census::{Listing, RegistryRecord};

use crate::listings::*;

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_the_official_registry_merges_alike_in_any_order() {
    let text =
        fs::read_to_string(tooltally_test_support::corpus("registry/servers.jsonl")).unwrap();
    let records = text.lines().map(|line| RegistryRecord::read(&line.parse().unwrap()).unwrap());
    let mut listings: Vec<Listing> = records.map(|record| record.listing).collect();
    let catalogue = merged(&listings);

    for stride in [7, 101, 997] {
        let mut place = 0;
        listings.sort_by_cached_key(|_| {
            place = (place + stride) % 1009;
            place
        });
        assert!(merged(&listings) == catalogue);
    }
    let groups = catalogue.entries().iter().filter(|entry| entry.names.len() > 1);
    let groups: Vec<_> = groups.map(|entry| (entry.id.as_str(), entry.names.len())).collect();
    // Each was read: one server under a renamed account, or under both a domain and an account.
    let expected = [
        "npm:@ai-capabilities-suite/mcp-debugger-server",
        "npm:@mcp-z/mcp-pdf",
        "npm:pdfkit-mcp",
        "npm:ref-tools-mcp",
        "npm:xcodebuildmcp",
        "pypi:augments-mcp-server",
        "pypi:mcp-plots",
    ];
    assert_eq!(groups, expected.map(|id| (id, 2)));
    assert_eq!(catalogue.entries().len(), 714 - expected.len());
    let monorepo = catalogue.entries().iter().filter(|entry| {
        entry.repository.as_ref().is_some_and(|repository| repository.name() == "mcp-neo4j")
    });
    assert_eq!(monorepo.count(), 4);
}
