//! The RFC 8785 form of JSON, written as it is read.
//!
//! Every probe hashes its tools. Building a `Value` to hand to `serde_json_canonicalizer` would cost
//! more than the rest of a remote probe, so that crate only writes the numbers that need care.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// A double holds every integer up to this one exactly.
const EXACT: u64 = 1 << 53;

/// The canonical text of a parsed value, in which `1` and `1.0` are the same number.
pub(crate) fn canonical_text(value: &Value) -> String {
    // Only non-finite numbers and non-string keys can fail, and a `Value` holds neither.
    serde_json_canonicalizer::to_string(value).unwrap_or_default()
}

/// Any JSON value, in canonical form. A repeated key keeps its last value.
pub(crate) struct Canonical(pub Vec<u8>);

impl<'de> Deserialize<'de> for Canonical {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut bytes = Vec::with_capacity(512);
        Append(&mut bytes).deserialize(from)?;
        Ok(Self(bytes))
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Append<'a>(&'a mut Vec<u8>);

impl Append<'_> {
    /// Writes a value that `serde_json` already formats as RFC 8785 requires.
    fn plain<E: Error>(self, value: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(self.0, &value).map_err(E::custom)
    }

    /// Closes a container whose elements each end with a comma.
    fn close(self, bracket: u8) {
        self.0.pop_if(|last| *last == b',');
        self.0.push(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for Append<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Append<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.plain(())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.plain(value)
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.plain(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        if value <= EXACT { self.plain(value) } else { self.visit_f64(value as f64) }
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        if value.unsigned_abs() <= EXACT { self.plain(value) } else { self.visit_f64(value as f64) }
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        serde_json_canonicalizer::to_writer(&value, self.0).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        self.0.push(b'[');
        while elements.next_element_seed(Append(self.0))?.is_some() {
            self.0.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.0.push(b'{');
        let start = self.0.len();
        let mut written: Vec<(Cow<str>, Range<usize>)> = Vec::new();
        while let Some(Key(key)) = members.next_key()? {
            let from = self.0.len();
            Append(self.0).plain(&key)?;
            self.0.push(b':');
            members.next_value_seed(Append(self.0))?;
            self.0.push(b',');
            written.push((key, from..self.0.len()));
        }
        // Reversed, so that the last of equal keys is the one that stays.
        written.reverse();
        written.sort_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
        written.dedup_by(|(a, _), (b, _)| a == b);
        let unsorted = start..self.0.len();
        written.into_iter().for_each(|(_, member)| self.0.extend_from_within(member));
        self.0.drain(unsorted);
        self.close(b'}');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// JSON text with keys that repeat, and that sort differently in UTF-8 and UTF-16.
    fn json() -> impl Strategy<Value = String> {
        let text = "[a\u{ff5e}\u{1f30a}\"\n\u{1}\u{7f},]{0,2}";
        let text = text.prop_map(|text| Value::from(text).to_string());
        let leaf = prop_oneof![
            text.clone(),
            "null|true|-0|1\\.0|1e21|900719925474099[1-3]".prop_map(String::from),
            any::<f64>().prop_map(|number| Value::from(number).to_string()),
            any::<i64>().prop_map(|number| number.to_string()),
            any::<u64>().prop_map(|number| number.to_string()),
        ];
        leaf.prop_recursive(4, 40, 6, move |value| {
            let member = (text.clone(), value.clone()).prop_map(|(key, v)| format!("{key}: {v}"));
            prop_oneof![
                prop::collection::vec(value, 0..6).prop_map(|all| format!("[{}]", all.join(", "))),
                prop::collection::vec(member, 0..6)
                    .prop_map(|all| format!("{{{}}}", all.join(","))),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

        #[test]
        fn it_agrees_with_another_implementation(json in json()) {
            let value: Value = serde_json::from_str(&json).unwrap();
            let expected = serde_json_canonicalizer::to_vec(&value).unwrap();
            prop_assert_eq!(&serde_json::from_str::<Canonical>(&json).unwrap().0, &expected);
            prop_assert_eq!(&Canonical::deserialize(&value).unwrap().0, &expected);
        }
    }
}
