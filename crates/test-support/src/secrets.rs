//! Planting secrets, and looking for them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

/// Ways in which a secret, written `@S@`, ends up inside a value.
const WRAPPINGS: [&str; 14] = [
    "@S@",
    "--token=@S@",
    "bob:@S@",
    "K=@S@",
    "Authorization: Bearer @S@",
    r#"{"apiKey":"@S@"}"#,
    r#"{"outer": {"list": ["a b", "@S@"]}}"#,
    r#"{"inner":"{\"k\":\"@S@\"}"}"#,
    "{broken: '@S@'",
    "export K=@S@ && node x --token '@S@'",
    "postgres://me:@S@@db.example/app",
    "https://db.example/v1?@S@==",
    "Server=db;Password=@S@;Port=1",
    "one,@S@,two",
];

/// A secret for each wrapping.
#[derive(Debug, Clone)]
pub struct Planted(Vec<String>);

impl Planted {
    pub fn any() -> impl Strategy<Value = Self> {
        let secret = prop_oneof![
            "[A-Z]{3}[0-9]{3}[A-Za-z0-9]{10,34}",
            "s3cret-[a-z0-9]{6}",
            "[a-f][0-9][a-f0-9]{30}",
            "tok_[0-9]{9}[a-z]{3}",
        ];
        prop::collection::vec(secret, WRAPPINGS.len()).prop_map(Self)
    }

    pub fn secrets(&self) -> &[String] {
        &self.0
    }

    /// Each secret in its wrapping.
    pub fn values(&self) -> Vec<String> {
        let wrap = |(wrapping, secret): (&&str, &String)| wrapping.replace("@S@", secret);
        WRAPPINGS.iter().zip(&self.0).map(wrap).collect()
    }

    /// A JavaScript expression for all that a server was given, and then each secret in that by
    /// itself, as a server quotes one after parsing its settings.
    pub fn quoting(&self) -> String {
        // Backwards, since Node prints the line of source that threw.
        let reversed = self.0.iter().map(|secret| secret.chars().rev().collect::<String>());
        format!(
            "((all) => all + ' ' + {}.map((s) => [...s].reverse().join('')).filter((s) => all.includes(s))\
             .join(' '))(JSON.stringify([process.argv.slice(2), process.env]))",
            json!(reversed.collect::<Vec<_>>())
        )
    }

    /// The same for a remote, given the request.
    pub fn quoted_from(&self, request: &wiremock::Request) -> String {
        let all = format!("{} {:?}", request.url, request.headers.values().collect::<Vec<_>>());
        let bare = self.0.iter().filter(|secret| all.contains(*secret));
        bare.fold(all.clone(), |text, secret| text + " " + secret)
    }

    /// The text around the first secret that shows.
    pub fn find_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let lower = text.to_ascii_lowercase();
        let at = self.0.iter().find_map(|secret| lower.find(&secret.to_ascii_lowercase()))?;
        Some(
            &text[text.floor_char_boundary(at.saturating_sub(200))
                ..text.ceil_char_boundary(at + 60)],
        )
    }
}

/// Few cases, since each starts many processes and has many secrets.
pub fn few_cases() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig {
        cases: 2,
        max_shrink_iters: 0,
        rng_seed,
        failure_persistence: None,
        ..<_>::default()
    }
}
