//! Reading what a JSON Schema accepts, however it is spelled.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// How many references and branches one call may follow, since references can loop.
const MAX_STEPS: usize = 256;

/// A place in a schema, with local references followed.
#[derive(Debug, Clone, Copy)]
pub struct Schema<'a> {
    root: &'a Value,
    value: &'a Value,
    /// The schema as written, which may add a description or default to a reference.
    written: &'a Value,
}

impl<'a> Schema<'a> {
    /// The top of a schema.
    pub fn new(root: &'a Value) -> Self {
        Self { root, value: root, written: root }.at(root)
    }

    fn at(self, written: &'a Value) -> Self {
        let mut value = written;
        for _ in 0..MAX_STEPS {
            let pointer = value["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
            let wrapped = match value["allOf"].as_array().map(Vec::as_slice) {
                Some([only]) if value.get("properties").is_none() => Some(only),
                _ => None,
            };
            match pointer.and_then(|pointer| self.root.pointer(pointer)).or(wrapped) {
                Some(target) => value = target,
                None => break,
            }
        }
        Self { value, written, ..self }
    }

    /// The schema at this place.
    pub fn value(self) -> &'a Value {
        self.value
    }

    /// A keyword's value, or null. One written beside a reference wins.
    pub fn keyword(self, key: &str) -> &'a Value {
        self.written.get(key).unwrap_or(&self.value[key])
    }

    fn branches(self, key: &str) -> impl DoubleEndedIterator<Item = Self> {
        self.value[key].as_array().into_iter().flatten().map(move |branch| self.at(branch))
    }

    /// The branches of `anyOf` and `oneOf`, flattened, or else the schema itself.
    pub fn alternatives(self) -> Vec<Self> {
        let (mut found, mut waiting) = (Vec::new(), vec![self]);
        for _ in 0..MAX_STEPS {
            let Some(next) = waiting.pop() else { return found };
            let before = waiting.len();
            let branches = next.branches("anyOf").chain(next.branches("oneOf"));
            waiting.extend(branches.rev().take(MAX_STEPS));
            if waiting.len() == before {
                found.push(next);
            }
        }
        vec![self]
    }

    /// The names of the types accepted, or `None` for any.
    pub fn types(self) -> Option<Vec<&'a str>> {
        let mut names = Vec::new();
        let sources =
            if self.value.get("type").is_some() { vec![self] } else { self.alternatives() };
        for source in sources {
            match &source.value["type"] {
                Value::String(name) => names.push(name.as_str()),
                Value::Array(several) => names.extend(several.iter().filter_map(Value::as_str)),
                _ if source.value.get("properties").is_some() => names.push("object"),
                _ => names.extend(source.own_values()?.iter().map(type_of)),
            }
            if source.value["nullable"] == true {
                names.push("null");
            }
        }
        let mut seen = BTreeSet::new();
        names.retain(|name| seen.insert(*name));
        Some(names)
    }

    fn own_values(self) -> Option<&'a [Value]> {
        let constant = || self.value.get("const").map(std::slice::from_ref);
        self.value["enum"].as_array().map(Vec::as_slice).or_else(constant)
    }

    /// The values accepted, or `None` when they are not a closed list.
    pub fn values(self) -> Option<Vec<&'a Value>> {
        if let Some(own) = self.own_values() {
            return Some(own.iter().collect());
        }
        let mut values = Vec::new();
        for alternative in self.alternatives() {
            if alternative.value["type"] != "null" {
                values.extend(alternative.own_values()?);
            }
        }
        Some(values)
    }

    /// The schema of a list's members.
    pub fn items(self) -> Option<Self> {
        self.value.get("items").filter(|items| items.is_object()).map(|items| self.at(items))
    }

    fn with_parts(self) -> impl Iterator<Item = &'a Value> {
        [self].into_iter().chain(self.branches("allOf").take(MAX_STEPS)).map(Self::value)
    }

    /// The named members of an object, those of `allOf` included.
    pub fn properties(self) -> BTreeMap<&'a str, Self> {
        let members = self.with_parts().filter_map(|part| part["properties"].as_object()).flatten();
        members.map(|(name, value)| (name.as_str(), self.at(value))).collect()
    }

    /// The members that must be present.
    pub fn required(self) -> BTreeSet<&'a str> {
        let lists = self.with_parts().filter_map(|part| part["required"].as_array());
        lists.flatten().filter_map(Value::as_str).collect()
    }
}

fn type_of(value: &Value) -> &str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
