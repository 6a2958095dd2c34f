use proptest::prelude::*;
use tooltally_scoring::tokens::{Band, ContextCost, count};

use crate::{corpus, seeded};

fn uncut(text: &str) -> u32 {
    tiktoken_rs::o200k_base_singleton().count_ordinary(text) as u32
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_real_tools_count_as_the_tokenizer_counts_them_whole() {
    for tool in corpus::servers().iter().flat_map(|server| &server.tools) {
        let json = tool.to_string();
        assert_eq!(count(&json), uncut(&json), "{json}");
    }
}

#[test]
fn endless_runs_are_counted() {
    for text in [" ", "=", "a", "語"].map(|unit| unit.repeat(50_000)) {
        assert!((1..=50_000).contains(&count(&text)));
    }
}

#[test]
fn bands_change_at_their_limits() {
    let bands = [0, 1_999, 2_000, 29_999, 30_000].map(Band::of);
    assert_eq!(bands, [Band::Light, Band::Light, Band::Moderate, Band::Heavy, Band::VeryHeavy]);
    let cost = serde_json::to_string(&ContextCost::of(["one", "one two"])).unwrap();
    assert_eq!(cost, r#"{"total":3,"basis":"o200k_base","band":"light","per_tool":[1,2]}"#);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn counting_by_runs_changes_no_count(text in r#"(it|IT|'s|'LL|é|e\u{301}|語|[0-9]{1,4}|[ \n\r\t]{1,3}|[-"{}:,/_.'’]|<\|endoftext\|>){0,40}"#) {
        prop_assert_eq!(count(&text), uncut(&text));
    }
}
