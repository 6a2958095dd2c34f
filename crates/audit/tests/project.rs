//! What a program gets from a project, with no steps of its own.

use serde_json::json;
use tooltally_audit::{Error, ProberOptions, Project, Selection, sandbox};
use tooltally_test_support::{self as support, CLOSED_PORT};

#[tokio::test]
async fn only_the_selected_servers_are_probed() {
    let folder = support::Project::new();
    let servers = json!({"tides": {"url": CLOSED_PORT}, "moons": {"url": CLOSED_PORT}});
    let configs = vec![folder.write(".mcp.json", json!({"mcpServers": servers}).to_string())];
    let probe_without = async |name: &str| {
        let (configs, except) = (configs.clone(), vec![name.to_owned()]);
        let project = Project::read(Selection { configs, except, ..Selection::default() }, |_| {})?;
        let options = ProberOptions::new(sandbox::this_program().unwrap(), folder.path("cache"));
        let results = project.probe(options, |_| {}).await?;
        Ok(Vec::from_iter(results.iter().map(|(subject, _)| subject.name().to_owned())))
    };
    assert_eq!(probe_without("moons").await.unwrap(), ["tides"]);
    assert!(matches!(probe_without("moon").await, Err(Error::UnknownName { .. })));
}
