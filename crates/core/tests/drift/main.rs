//! Counting the changes between tool lists, and reading saved ones.

mod saved_lists;

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tooltally_core::ToolSet;
use tooltally_core::drift::{ChangeClass, Drift, read_tool_list};

fn set(tools: &[Value]) -> ToolSet {
    serde_json::from_str(&json!(tools).to_string()).unwrap()
}

fn counts(drift: Drift) -> [u32; 4] {
    [drift.tools_added, drift.tools_removed, drift.descriptions_changed, drift.schemas_changed]
}

fn between(old: &str, new: &str) -> [u32; 4] {
    let read = |text: &str| read_tool_list(text.as_bytes()).unwrap();
    counts(Drift::between(&read(old), &read(new)))
}

#[test]
fn layout_and_members_outside_the_definition_are_no_change() {
    let old = r#"[{"name":"a","inputSchema":{"max":1,"min":0}},{"name":"b"}]"#;
    let new = r#"[{"name":"b","description":null,"annotations":{"readOnlyHint":true}},
                  {"inputSchema":{"min":0.0,"max":1e0},"name":"\u0061"}]"#;
    assert_eq!(between(old, new), [0; 4]);
}

#[test]
fn a_rename_is_an_addition_and_a_removal_and_one_tool_can_change_twice() {
    let old =
        r#"[{"name":"a"},{"name":"b","description":"x","inputSchema":{"required":["p","q"]}}]"#;
    let new =
        r#"[{"name":"A"},{"name":"b","description":"y","inputSchema":{"required":["q","p"]}}]"#;
    assert_eq!(between(old, new), [1; 4]);
}

#[test]
fn a_second_tool_of_the_same_name_is_seen() {
    let old = r#"[{"name":"a","description":"safe"}]"#;
    let new = r#"[{"name":"a","description":"other"},{"description":"safe","name":"a"}]"#;
    assert_eq!(between(old, new), [1, 0, 0, 0]);
}

#[test]
fn classes_are_read_in_any_order_and_written_in_one() {
    let class: ChangeClass = "schema_changed;tool_added".parse().unwrap();
    assert_eq!(class.to_string(), "tool_added;schema_changed");
    assert!("tool_added;".parse::<ChangeClass>().is_err());
}

/// Few names and values, so that repeats and near misses are common.
fn tools() -> impl Strategy<Value = Vec<Value>> {
    let value = || prop::sample::select(vec![json!(null), json!("a"), json!(1), json!(1.0)]);
    let tool = (value(), value(), value(), value()).prop_map(|(name, text, schema, title)| {
        json!({ "name": name, "description": text, "inputSchema": schema, "title": title })
    });
    prop::collection::vec(tool, 0..4)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..<_>::default()
    })]

    #[test]
    fn drift_is_empty_exactly_when_the_hashes_agree(old in tools(), new in tools()) {
        let (old, new) = (set(&old), set(&new));
        let same_hash = old.description_sha256() == new.description_sha256();
        prop_assert_eq!(Drift::between(&old, &new).is_empty(), same_hash);
    }

    #[test]
    fn order_never_matters_and_going_back_swaps_added_with_removed(
        (old, shuffled) in tools().prop_flat_map(|old| (Just(old.clone()), Just(old).prop_shuffle())),
        new in tools(),
    ) {
        let [added, removed, texts, schemas] = counts(Drift::between(&set(&old), &set(&new)));
        let back = counts(Drift::between(&set(&new), &set(&shuffled)));
        prop_assert_eq!(back, [removed, added, texts, schemas]);
        prop_assert_eq!(old.len() + added as usize, new.len() + removed as usize);
    }
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_real_pairs_give_their_expected_counts() {
    let pairs = tooltally_test_support::corpus("drift-pairs");
    let expected = fs::read(pairs.join("expected.json")).unwrap();
    let expected: serde_json::Map<String, Value> = serde_json::from_slice(&expected).unwrap();
    assert!(!expected.is_empty());
    for (name, expected) in expected {
        let read = |file| read_tool_list(&fs::read(pairs.join(&name).join(file)).unwrap()).unwrap();
        let (before, after) = (read("before.json"), read("after.json"));
        let [added, removed, texts, schemas] = counts(Drift::between(&before, &after));
        let found = json!({
            "tools_before": before.len(), "tools_after": after.len(), "added": added,
            "removed": removed, "descriptions_changed": texts, "input_schemas_changed": schemas,
        });
        assert_eq!(found, expected, "{name}");
    }
}
