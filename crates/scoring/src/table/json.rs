//! An array of objects, or one object a line.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::error::{Fault, Problem};
use super::rows::{Role, Rows};

/// Whether it is meant as JSON, even if a comment or a fence above it will be refused.
pub(super) fn is_json(text: &str) -> bool {
    let is_preamble = |line: &&str| ["//", "```"].iter().any(|start| line.starts_with(start));
    let preamble: usize = text.split_inclusive('\n').take_while(is_preamble).map(str::len).sum();
    let mut starts = text[preamble..].chars().filter(|c| !c.is_whitespace());
    // A title such as "[Draft]" or "{team}" is not.
    matches!(
        (starts.next(), starts.next()),
        (Some('{'), Some('"' | '\'' | '}')) | (Some('['), Some('{' | '[' | ']'))
    )
}

pub(super) fn read(text: &str, rows: &mut Rows<'_>) -> Result<(), Fault> {
    let mut reader = Reader { text, rows, roles: HashMap::default(), fault: None };
    let mut json = serde_json::Deserializer::from_str(text);
    while json.end().is_err() {
        if let Err(error) = (&mut reader).deserialize(&mut json) {
            let invalid_json = Problem::Json(error.to_string()).anywhere();
            return Err(reader.fault.unwrap_or(invalid_json));
        }
    }
    if reader.roles.is_empty() || reader.rows.has_inputs() {
        Ok(())
    } else {
        Err(Problem::NoColumns(reader.rows.formula).anywhere())
    }
}

/// A JSON string, which is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'t>(#[serde(borrow)] Cow<'t, str>);

struct Reader<'t, 'r, 'w> {
    text: &'t str,
    rows: &'r mut Rows<'w>,
    roles: HashMap<Cow<'t, str>, Role>,
    /// Serde's errors hold only a message, so the real error is stored here.
    fault: Option<Fault>,
}

/// What has been read of one object.
#[derive(Default)]
struct Object<'t> {
    id: Option<Cow<'t, str>>,
    /// Where its first value is.
    at: Option<usize>,
    /// A bit for each input that it has given.
    given: u32,
}

impl<'t> Reader<'t, '_, '_> {
    fn add_member(
        &mut self,
        object: &mut Object<'t>,
        key: Cow<'t, str>,
        value: &'t RawValue,
    ) -> Result<(), Fault> {
        let json = value.get();
        let at = json.as_ptr().addr() - self.text.as_ptr().addr();
        object.at.get_or_insert(at);
        let role = *self.roles.entry(key).or_insert_with_key(|key| self.rows.add_column(key));
        let string =
            || json.starts_with('"').then(|| serde_json::from_str::<Text>(json).ok()).flatten();
        let is_number = json.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        let formula = self.rows.formula;
        let repeated =
            || Problem::RepeatedColumn.in_column(role.name(formula).unwrap_or_default(), at);
        match role {
            Role::Id if object.id.is_some() => Err(repeated()),
            Role::Id => {
                object.id = if is_number { Some(json.into()) } else { string().map(|text| text.0) };
                Ok(())
            }
            Role::Input(input) if object.given & (1 << input.index) != 0 => Err(repeated()),
            Role::Input(input) => {
                object.given |= 1 << input.index;
                match string() {
                    Some(Text(text)) => self.rows.add_cell(input, &text, at),
                    None if is_number => self.rows.add_number(input, json, at),
                    None => self.rows.add_cell(input, json, at),
                }
            }
            Role::Ignored => Ok(()),
        }
    }

    fn keep<E: de::Error>(&mut self, result: Result<(), Fault>) -> Result<(), E> {
        result.map_err(|fault| {
            self.fault = Some(fault);
            E::custom("the row was refused")
        })
    }
}

impl<'t> DeserializeSeed<'t> for &mut Reader<'t, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'t>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'t> Visitor<'t> for &mut Reader<'t, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with an `id`")
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'t>>(self, mut members: A) -> Result<(), A::Error> {
        let mut object = Object::default();
        while let Some((Text(key), value)) = members.next_entry()? {
            let added = self.add_member(&mut object, key, value);
            self.keep(added)?;
        }
        let ended = match object {
            Object { at: None, .. } => return Ok(()),
            Object { id: Some(id), at: Some(at), .. } => self.rows.end_row(&id, at),
            _ if !self.roles.values().any(|&role| role == Role::Id) && !self.rows.has_inputs() => {
                return Err(de::Error::custom(
                    "expected rows with an `id`, in an array or one a line, but found another object",
                ));
            }
            Object { at: Some(at), .. } => Err(Problem::NoId.at(at)),
        };
        self.keep(ended)
    }
}
