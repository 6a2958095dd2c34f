use sha2::{Digest, Sha256};
use tooltally_scoring::categories::{Basis, Category, Topics, classify};

use crate::corpus::{self, Server, member};

fn category(server: &Server) -> Category {
    let tools = server.tools.iter().map(|tool| (member(tool, "name"), member(tool, "description")));
    classify(&server.name, &server.description, Some(&Topics::of_tools(tools))).category
}

/// The word lists were adjusted on the even half only. Keep it so, or this measures nothing.
/// The bound guards what has been reached; the aim is 70%.
#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_categories_agree_with_most_labels_of_the_untuned_half() {
    let is_odd = |server: &Server| Sha256::digest(&server.name)[31] % 2 == 1;
    let mut servers = corpus::servers();
    servers.retain(|server| server.category.is_some() && is_odd(server));
    let agrees = |server: &&Server| server.category.as_deref() == Some(category(server).as_str());
    let agreed = servers.iter().filter(agrees).count();
    println!("{agreed} of {} agree", servers.len());
    assert!(servers.len() > 200 && 100 * agreed >= 69 * servers.len());
}

#[test]
fn tools_outweigh_the_description() {
    let description = "Weather forecasts for travellers";
    let tools = Topics::of_tools([("run_sql", "Queries PostgreSQL."), ("listTables", "")]);
    let with = |tools: Option<&Topics>| classify("helper", description, tools);
    assert_eq!(
        (with(Some(&tools)).category, with(Some(&tools)).basis),
        (Category::Databases, Basis::Tools)
    );
    assert_eq!(
        (with(None).category, with(None).basis),
        (Category::MapsWeather, Basis::Description)
    );
    assert_eq!(with(Some(&Topics::default())), with(None));
    // Tools that say nothing of a subject leave it to the description.
    assert_eq!(with(Some(&Topics::of_tools([("ping", "")]))).category, Category::MapsWeather);
}

#[test]
fn a_server_about_nothing_known_is_other() {
    assert_eq!(classify("hello", "An MCP server that says hello", None).category, Category::Other);
    assert_eq!(classify("", "", None).category, Category::Other);
}

#[test]
fn every_category_can_be_reached() {
    let descriptions = [
        "Chat completions from Ollama",
        "Drives Chromium with Playwright",
        "Manages Kubernetes pods",
        "Orders in a Shopify store",
        "Posts to Slack channels",
        "Statistics and charts from CSV",
        "Queries MongoDB",
        "Reviews GitHub pull requests",
        "Makes Anki flashcards",
        "查询股票行情",
        "Plays chess",
        "Looks up drugs and symptoms",
        "Geocodes addresses",
        "Edits video with FFmpeg",
        "Long-term memory for agents",
        "Tasks in Todoist",
        "Web search through SearXNG",
        "Looks up CVEs",
        "Runs shell commands over SSH",
        "Says hello",
    ];
    assert_eq!(descriptions.map(|text| classify("", text, None).category), Category::ALL);
}

#[test]
fn a_product_is_known_however_its_name_is_written() {
    for name in ["LeetCode", "leetcode", "LEETCODE", "leet_code"] {
        assert_eq!(classify(name, "", None).category, Category::Education, "{name}");
    }
}

#[test]
fn topics_survive_being_stored() {
    let topics = Topics::of_tools([("get_forecast", "Weather"), ("send_email", "")]);
    assert_eq!(
        serde_json::from_value::<Topics>(serde_json::to_value(&topics).unwrap()).unwrap(),
        topics
    );
}
