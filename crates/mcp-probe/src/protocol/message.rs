//! Reading JSON-RPC messages, as leniently as their meaning allows.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tooltally_core::text::one_line;

use super::limits;

/// Something that a server sent.
#[derive(Debug)]
pub(crate) struct Message {
    pub body: Body,
    /// Its length on the wire.
    pub bytes: usize,
    /// What a strict client would hold against it.
    pub flaw: Option<&'static str>,
}

#[derive(Debug)]
pub(crate) enum Body {
    Request {
        id: Box<RawValue>,
        method: String,
    },
    Notification,
    /// The id is `None` when it is absent, or is not a number like the ids that we send.
    Response {
        id: Option<u64>,
        outcome: Result<String, RpcError>,
    },
}

/// A JSON-RPC error.
#[derive(Debug, Clone, Default)]
pub(crate) struct RpcError {
    pub code: Option<i64>,
    pub message: String,
    /// The revisions that `data.supported` names.
    pub supported: Vec<String>,
}

impl RpcError {
    pub(crate) const METHOD_NOT_FOUND: i64 = -32601;

    fn read(raw: &RawValue) -> Self {
        #[derive(Default, Deserialize)]
        struct Members<'a> {
            #[serde(borrow)]
            code: Option<&'a RawValue>,
            message: Option<&'a RawValue>,
            data: Option<&'a RawValue>,
        }
        #[derive(Deserialize)]
        struct Data<'a> {
            #[serde(borrow, alias = "supportedVersions")]
            supported: &'a RawValue,
        }

        let Members { code, message, data } = object(raw.get()).unwrap_or_default();
        let message = message.unwrap_or(raw);
        let mut text = string(message).unwrap_or(message.get().into()).into_owned();
        // Several SDKs say only "Internal error", and put the cause here.
        if let Some(cause) = data.and_then(string).filter(|cause| !cause.is_empty()) {
            text = format!("{text}: {cause}");
        }
        let data = data.and_then(|data| object::<Data>(data.get()));
        Self {
            code: code.and_then(|code| code.get().parse().ok()),
            message: one_line(&text, 500),
            supported: data.map(|data| revisions(data.supported)).unwrap_or_default(),
        }
    }
}

impl fmt::Display for RpcError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.code.map_or(Ok(()), |code| write!(f, " (error {code})"))
    }
}

/// Reads one message or a batch of them. Anything else gives none.
pub(crate) fn read(bytes: &[u8]) -> Vec<Message> {
    // The strict check is several times faster, and nearly always passes.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    let json = text.trim_start_matches('\u{feff}').trim_ascii();
    let mut messages: Vec<_> = match array(json, limits::SERVER_REQUESTS) {
        Some(batch) => batch.iter().filter_map(|raw| read_one(raw.get())).collect(),
        None => read_one(json).into_iter().collect(),
    };
    if let (Cow::Owned(_), Some(first)) = (&text, messages.first_mut()) {
        first.flaw = Some("a message is not valid UTF-8; the bad bytes were replaced");
    }
    messages
}

fn read_one(json: &str) -> Option<Message> {
    #[derive(Deserialize)]
    struct Members<'a> {
        #[serde(borrow)]
        jsonrpc: Option<&'a RawValue>,
        id: Option<&'a RawValue>,
        method: Option<String>,
        #[serde(default, deserialize_with = "present")]
        result: Option<&'a RawValue>,
        error: Option<&'a RawValue>,
    }

    let Members { jsonrpc, id, method, result, error } = object(json)?;
    let labelled = jsonrpc.is_some_and(|version| version.get() == r#""2.0""#);
    let ours = id.and_then(|id| id.get().trim_matches('"').parse().ok());
    // Structured logs have members called `error` and `method` too.
    if !labelled && (ours.is_none() || method.is_some()) {
        return None;
    }
    let body = match (method, id, error, result) {
        (Some(method), Some(id), ..) => Body::Request { id: id.to_owned(), method },
        (Some(_), None, ..) => Body::Notification,
        (None, _, Some(error), _) => {
            Body::Response { id: ours, outcome: Err(RpcError::read(error)) }
        }
        (None, _, None, result) => Body::Response { id: ours, outcome: Ok(result?.get().into()) },
    };
    let flaw = if !labelled {
        Some(r#"a message lacks `"jsonrpc":"2.0"`, which strict clients reject"#)
    } else if matches!(body, Body::Response { id: Some(_), .. }) && id?.get().starts_with('"') {
        Some("an answer turns our numeric id into a string, which strict clients do not match")
    } else {
        None
    };
    Some(Message { body, bytes: json.len(), flaw })
}

/// Reads a struct from a JSON object. Serde alone would also accept an array.
pub(crate) fn object<'a, T: Deserialize<'a>>(json: &'a str) -> Option<T> {
    json.starts_with('{').then(|| serde_json::from_str(json).ok())?
}

/// Reads JSON that is to be kept in an observation, unless it is too deep for others to read back.
pub(crate) fn value(json: &str) -> Option<serde_json::Value> {
    let value = tooltally_core::json::from_slice(json.as_bytes()).ok();
    value.filter(|_| is_within_limits(json))
}

/// Reads a JSON string.
pub(crate) fn string(raw: &RawValue) -> Option<Cow<'_, str>> {
    let inner = raw.get().strip_prefix('"')?.strip_suffix('"')?;
    if !inner.contains('\\') {
        return Some(inner.into());
    }
    // Only half a surrogate pair fails, and then the escaped text is the best there is.
    Some(serde_json::from_str::<String>(raw.get()).map_or(inner.into(), Cow::Owned))
}

/// Reads the first `most` elements of a JSON array, and holds no memory for the rest.
pub(crate) fn array(json: &str, most: usize) -> Option<Vec<&RawValue>> {
    struct First(usize);

    impl<'de> Visitor<'de> for First {
        type Value = Vec<&'de RawValue>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an array")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Self::Value, A::Error> {
            let mut kept = Vec::new();
            while kept.len() < self.0 {
                match elements.next_element()? {
                    Some(element) => kept.push(element),
                    None => return Ok(kept),
                }
            }
            while elements.next_element::<IgnoredAny>()?.is_some() {}
            Ok(kept)
        }
    }

    let mut reader = json.starts_with('[').then(|| serde_json::Deserializer::from_str(json))?;
    reader.deserialize_seq(First(most)).ok()
}

/// Reads an array of revision names.
pub(crate) fn revisions(raw: &RawValue) -> Vec<String> {
    let names = array(raw.get(), 32).unwrap_or_default();
    names.into_iter().filter_map(string).map(|name| one_line(&name, 40)).collect()
}

/// Tells a `null` member from an absent one.
pub(super) fn present<'a, D: Deserializer<'a>>(from: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}

/// Whether valid JSON is shallow and small enough for whoever reads the result to parse.
pub(super) fn is_within_limits(json: &str) -> bool {
    let bytes = json.as_bytes();
    if bytes.len() < limits::ITEM_VALUES
        && memchr::memchr2_iter(b'{', b'[', bytes).nth(limits::ITEM_DEPTH).is_none()
    {
        return true;
    }
    let (mut depth, mut values, mut quoted, mut escaped) = (0usize, 0, false, false);
    bytes.iter().all(|byte| {
        match (quoted, byte) {
            _ if escaped => escaped = false,
            (true, b'\\') => escaped = true,
            (_, b'"') => quoted = !quoted,
            (false, b'{' | b'[') => (depth, values) = (depth + 1, values + 1),
            (false, b'}' | b']') => depth = depth.saturating_sub(1),
            (false, b',') => values += 1,
            _ => {}
        }
        depth <= limits::ITEM_DEPTH && values <= limits::ITEM_VALUES
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structured_logs_are_not_messages() {
        for line in [
            r#"{"level":"error","error":"no cache"}"#,
            r#"{"id":1,"method":"GET","path":"/"}"#,
            r#"["2.0",1,null,{},null]"#,
            "[INFO] ready",
            "42",
        ] {
            assert!(read(line.as_bytes()).is_empty(), "{line}");
        }
    }

    #[test]
    fn a_request_is_not_taken_for_the_answer_that_shares_its_id() {
        let batch = br#"[{"jsonrpc":"2.0","id":1,"method":"ping"},
            {"jsonrpc":"2.0","id":1,"result":{},"error":null}]"#;
        let bodies: Vec<_> = read(batch).into_iter().map(|message| message.body).collect();
        assert!(matches!(
            bodies[..],
            [Body::Request { .. }, Body::Response { id: Some(1), outcome: Ok(_) }]
        ));
    }

    #[test]
    fn an_error_of_any_shape_keeps_its_words() {
        for (error, words) in [
            (r#""no key""#, "no key"),
            (
                r#"{"code":-32603,"message":"Internal","data":"no key"}"#,
                "Internal: no key (error -32603)",
            ),
            (r#"{"code":"E","message":"a\u001b[2J"}"#, "a<U+001B>[2J"),
        ] {
            assert_eq!(RpcError::read(serde_json::from_str(error).unwrap()).to_string(), words);
        }
    }
}
