//! Descriptions of the published types, taken from their doc comments.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The form of a published value, as `schema.json` gives it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shape {
    /// Its type in words, such as `integer` or `list of text`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Whether it can be null, which in CSV is empty.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nullable: bool,
    /// The values that it can take, when they are a closed list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// Its fields, in order, when it is an object or holds objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
}

/// A column, or a member of an object.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// Its name in the file.
    pub name: String,
    /// What it means.
    pub meaning: String,
    /// The form of its value.
    #[serde(flatten)]
    pub shape: Shape,
}

/// A type that appears in a published file.
pub trait Described {
    /// Its form, with the meaning of each field.
    fn shape() -> Shape;
}

impl Shape {
    pub(crate) fn of_kind(kind: &str) -> Self {
        Self { kind: kind.to_owned(), ..Self::default() }
    }

    fn inside(self, container: &str) -> Self {
        let or_null = if self.nullable { " or null" } else { "" };
        Self { kind: format!("{container} of {}{or_null}", self.kind), nullable: false, ..self }
    }

    pub(crate) fn add_field(&mut self, name: &str, meaning: &str, shape: Self) {
        self.fields.push(Field { name: name.into(), meaning: meaning.trim().into(), shape });
    }
}

/// Declares a published struct. Its fields' doc comments become their meanings in `schema.json`.
/// Every field is described under its Rust name, so do not rename, flatten or skip one with serde.
macro_rules! described {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $(
                $(#[doc = $meaning:literal])+
                $(#[serde($($serde:tt)*)])*
                pub $field:ident: $type:ty,
            )+
        }
    )+) => {$(
        $(#[$attribute])*
        pub struct $name {
            $( $(#[doc = $meaning])+ $(#[serde($($serde)*)])* pub $field: $type, )+
        }

        impl $crate::shape::Described for $name {
            fn shape() -> $crate::shape::Shape {
                let mut shape = $crate::shape::Shape::of_kind("object");
                $(shape.add_field(
                    stringify!($field),
                    concat!($($meaning),+),
                    <$type as $crate::shape::Described>::shape(),
                );)+
                shape
            }
        }
    )+};
}
pub(crate) use described;

/// Describes enums with a closed list of names.
macro_rules! described_lists {
    ($($list:ty),+) => {$(
        impl $crate::shape::Described for $list {
            fn shape() -> $crate::shape::Shape {
                let values = Self::ALL.iter().map(ToString::to_string).collect();
                $crate::shape::Shape { values, ..$crate::shape::Shape::of_kind("text") }
            }
        }
    )+};
}
pub(crate) use described_lists;

described_lists!(crate::Outcome, crate::Reason, crate::Source, crate::ListingSource);

/// Describes types that `described!` does not declare.
macro_rules! described_as {
    ($($kind:literal: $($type:ty),+;)+) => {$($(
        impl $crate::shape::Described for $type {
            fn shape() -> $crate::shape::Shape {
                $crate::shape::Shape::of_kind($kind)
            }
        }
    )+)+};
}
pub(crate) use described_as;

described_as! {
    "text": String, crate::PackageId, crate::RepositoryId, crate::ServerId;
    "integer": u32, u64, i64;
    "number": f64;
    "boolean": bool;
    "date": jiff::civil::Date;
    "timestamp": jiff::Timestamp;
    "JSON": serde_json::Value;
}

impl<T: Described> Described for Option<T> {
    fn shape() -> Shape {
        Shape { nullable: true, ..T::shape() }
    }
}

impl<T: Described> Described for Vec<T> {
    fn shape() -> Shape {
        T::shape().inside("list")
    }
}

impl<K, V: Described> Described for BTreeMap<K, V> {
    fn shape() -> Shape {
        V::shape().inside("map")
    }
}

impl<T: Described> Described for Box<T> {
    fn shape() -> Shape {
        T::shape()
    }
}

impl<T: Described> Described for &T {
    fn shape() -> Shape {
        T::shape()
    }
}
