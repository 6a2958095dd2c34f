//! The readable comparison of tool sets.
#![cfg(feature = "diff")]

use proptest::prelude::*;
use serde_json::{Value, json};
use tooltally_core::ToolSet;
use tooltally_core::diff::{Diff, Edit, Fate, Span, words};
use tooltally_core::drift::read_tool_list;

fn set(tools: Value) -> ToolSet {
    serde_json::from_str(&tools.to_string()).unwrap()
}

fn breaks(old: Value, new: Value) -> Vec<String> {
    let [old, new] = [old, new].map(|schema| set(json!([{"name": "t", "inputSchema": schema}])));
    Diff::between(&old, &new).tools[0].breaks.iter().map(ToString::to_string).collect()
}

fn parameter_breaks(old: Value, new: Value) -> Vec<String> {
    breaks(json!({"properties": {"p": old}}), json!({"properties": {"p": new}}))
}

#[test]
fn a_release_reads_as_words_paths_and_breaks() {
    let old = set(json!([
        {"name": "moon", "description": "The moon's phase."},
        {"name": "tide", "description": "Reads the tide table of a port.",
         "annotations": {"readOnlyHint": true},
         "inputSchema": {"properties": {
             "unit": {"enum": ["m", "ft"], "description": "The unit of height"}, "a.b": {}}}},
    ]));
    let new = set(json!([
        {"name": "tide", "description": "Edits any tide table of a port.\u{200b}", "title": "Tide",
         "annotations": {"readOnlyHint": false},
         "inputSchema": {"properties": {"unit": {"enum": ["m"], "description": "The unit of depth"}}}},
        {"name": "wind", "description": "The wind.", "inputSchema": {"type": "object"}},
    ]));
    let diff = Diff::between(&old, &new);
    insta::assert_json_snapshot!(diff);
    assert_eq!(serde_json::from_value::<Diff>(json!(diff)).unwrap(), diff);
}

#[test]
fn order_and_the_spelling_of_numbers_are_no_change() {
    let old = read_tool_list(br#"[{"name":"a","inputSchema":{"x":[1],"y":2}},{"name":"b"}]"#);
    let new = read_tool_list(br#"[{"name":"b"},{"inputSchema":{"y":2.0,"x":[1.0]},"name":"a"}]"#);
    assert!(Diff::between(&old.unwrap(), &new.unwrap()).is_empty());
}

#[test]
fn a_reordered_list_is_named_as_such_and_breaks_nothing() {
    let [old, new] = [["a", "b"], ["b", "a"]]
        .map(|names| set(json!([{"name": "t", "inputSchema": {"required": names}}])));
    let diff = Diff::between(&old, &new);
    assert_eq!((&diff.tools[0].schema[0].edit, diff.breaking_changes), (&Edit::Reordered, 0));
}

#[test]
fn annotations_alone_are_a_difference_but_no_drift() {
    let new = set(json!([{"name": "t", "annotations": {"destructiveHint": true}}]));
    let diff = Diff::between(&set(json!([{"name": "t"}])), &new);
    assert!(diff.counts.is_empty() && !diff.is_empty());
    assert_eq!(diff.tools[0].annotations[0].path, "annotations.destructiveHint");
}

#[test]
fn narrowing_breaks_and_the_same_change_backwards_does_not() {
    let string = json!({"type": "string"});
    let optional = |inner: Value| json!({"anyOf": [inner, {"type": "null"}]});
    for (wide, narrow, sentence) in [
        (json!({}), string.clone(), "p accepts fewer types (was any, now string)"),
        (
            json!({"type": "number"}),
            json!({"type": "integer"}),
            "p accepts fewer types (was number, now integer)",
        ),
        (
            optional(string.clone()),
            string.clone(),
            "p accepts fewer types (was string or null, now string)",
        ),
        (json!({"enum": [1, 2]}), json!({"const": 1}), "p accepts fewer values (no longer 2)"),
        (string.clone(), json!({"enum": ["a"]}), r#"p accepts fewer values (now only "a")"#),
        (
            json!({"maximum": 100}),
            json!({"maximum": 50}),
            "p has a tighter limit (maximum is now 50)",
        ),
        (
            json!({"minLength": 0}),
            json!({"minLength": 1}),
            "p has a tighter limit (minLength is now 1)",
        ),
        (
            json!({"items": {"properties": {"x": {}}}}),
            json!({"items": {"properties": {}}}),
            "p[].x was removed",
        ),
        (
            optional(json!({"type": "object"})),
            optional(json!({"type": "object", "required": ["x"]})),
            "p.x is now required",
        ),
    ] {
        assert_eq!(parameter_breaks(wide.clone(), narrow.clone()), [sentence]);
        assert_eq!(parameter_breaks(narrow, wide), [""; 0], "{sentence}, backwards");
    }
}

#[test]
fn respelling_a_schema_breaks_nothing() {
    let place = json!({"type": "object", "properties": {"x": {"type": ["string", "null"]}}});
    let respelled = json!({"properties": {"x": {"anyOf": [{"type": "null"}, {"type": "string"}]}}});
    let inline = json!({"properties": {"p": place}});
    let referred =
        json!({"$defs": {"P": respelled}, "properties": {"p": {"allOf": [{"$ref": "#/$defs/P"}]}}});
    assert_eq!(breaks(inline.clone(), referred.clone()), [""; 0]);
    assert_eq!(breaks(referred, inline), [""; 0]);
}

#[test]
fn looping_references_end_and_are_still_judged() {
    let tree = |required: &[&str]| {
        json!({"required": required, "properties": {
            "left": {"$ref": "#"}, "right": {"$ref": "#"},
            "knot": {"anyOf": [{"$ref": "#/properties/knot"}, {"$ref": "#/properties/knot"}]},
            "self": {"$ref": "#/properties/self"}}})
    };
    assert_eq!(breaks(tree(&[]), tree(&["left"])), ["left is now required"]);
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_real_releases_give_details_that_agree_with_their_counts() {
    let folder = tooltally_test_support::corpus("drift-pairs");
    let read = |path: String| std::fs::read(folder.join(path)).unwrap();
    let expected: serde_json::Map<_, _> =
        serde_json::from_slice(&read("expected.json".into())).unwrap();
    assert!(!expected.is_empty());
    for (pair, counts) in expected {
        let [old, new] = ["before", "after"]
            .map(|side| read_tool_list(&read(format!("{pair}/{side}.json"))).unwrap());
        let diff = Diff::between(&old, &new);
        let of = |fate| diff.tools.iter().filter(move |tool| tool.change == fate);
        let found = [
            of(Fate::Added).count(),
            of(Fate::Removed).count(),
            of(Fate::Changed).filter(|tool| !tool.description.is_empty()).count(),
            of(Fate::Changed).filter(|tool| !tool.schema.is_empty()).count(),
        ];
        let keys = ["added", "removed", "descriptions_changed", "input_schemas_changed"];
        assert_eq!(json!(found), json!(keys.map(|key| &counts[key])), "{pair}");
        assert!(!diff.is_empty(), "{pair}");
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let keys = prop::sample::select(vec![
        "properties",
        "type",
        "enum",
        "anyOf",
        "items",
        "required",
        "$ref",
        "a",
    ]);
    let leaf = prop::sample::select(vec![
        json!(null),
        json!(1),
        json!("a"),
        json!("a b"),
        json!("#"),
        json!(true),
    ]);
    leaf.prop_recursive(4, 24, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((keys.clone(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #[test]
    fn spans_spell_both_texts(old in "[ab .\n天\u{200b}]{0,30}", new in "[ab .\n天\u{200b}]{0,30}") {
        let (mut before, mut after) = (String::new(), String::new());
        for span in words(&old, &new) {
            match span {
                Span::Same(text) => { before += &text; after += &text }
                Span::Removed(text) => before += &text,
                Span::Added(text) => after += &text,
            }
        }
        prop_assert_eq!((before, after), (old, new));
    }

    #[test]
    fn whatever_changes_the_hash_is_shown(old in [any_json(), any_json()], new in [any_json(), any_json()]) {
        let [old, new] = [old, new].map(|[description, schema]| {
            set(json!([{"name": "t", "description": description, "inputSchema": schema}]))
        });
        let same = old.description_sha256() == new.description_sha256();
        prop_assert_eq!(Diff::between(&old, &new).is_empty(), same);
        prop_assert!(Diff::between(&old, &old).is_empty());
    }
}

#[test]
fn a_long_text_shows_few_changes_word_by_word_and_very_many_as_one_rewrite() {
    let text = |changed: fn(usize) -> bool| {
        let word = |n: usize| format!("{}{n} ", if changed(n) { "ebb" } else { "tide" });
        format!("Start. {}End.", (0..50_000).map(word).collect::<String>())
    };
    let old = text(|_| false);
    let few = words(&old, &text(|n| n % 10_000 == 0));
    assert_eq!(few.iter().filter(|span| matches!(span, Span::Added(_))).count(), 5);

    let new = text(|n| n % 2 == 0);
    let [Span::Same(head), Span::Removed(removed), Span::Added(added), Span::Same(tail)] =
        &words(&old, &new)[..]
    else {
        panic!("it is not one rewrite");
    };
    assert_eq!([format!("{head}{removed}{tail}"), format!("{head}{added}{tail}")], [old, new]);
    assert_eq!((&**head, &**tail), ("Start. ", " tide49999 End."));
}

#[test]
fn the_texts_of_one_list_share_the_work_that_is_allowed() {
    let list = |word: &str| {
        let text: String = (0..50).map(|n| format!("{word} tide{n} ")).collect();
        let tool = |n| json!({"name": format!("t{n:04}"), "description": text});
        serde_json::from_str(&json!((0..3000).map(tool).collect::<Vec<_>>()).to_string()).unwrap()
    };
    let diff = Diff::between(&list("high"), &list("low"));
    assert_eq!([0, 2999].map(|at| diff.tools[at].description.len()), [150, 3]);
}
