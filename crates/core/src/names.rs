//! Enums whose names and meanings are part of the published interface.

/// A name that is not on a closed list.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown {list} {name:?}")]
pub struct UnknownName {
    /// The list that was searched.
    pub list: &'static str,
    /// The name that was not found.
    pub name: String,
}

/// Declares an enum with one published name for each variant, the same for strum and serde. Its doc
/// comments double as the published meanings, so that generated pages cannot fall behind the code.
#[doc(hidden)]
#[macro_export]
macro_rules! closed_list {
    (
        $(#[$attribute:meta])+
        pub enum $list:ident { $( $(#[doc = $meaning:literal])+ $variant:ident = $name:literal, )+ }
    ) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[strum(parse_err_ty = $crate::UnknownName, parse_err_fn = Self::unknown)]
        $(#[$attribute])+
        pub enum $list {
            $( $(#[doc = $meaning])+ #[serde(rename = $name)] #[strum(serialize = $name)] $variant, )+
        }

        impl $list {
            /// Every value, in the documented order.
            pub const ALL: &'static [Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The name used in files and output.
            pub fn as_str(self) -> &'static str {
                self.into()
            }

            /// What the value means, for people.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => concat!($($meaning),+).trim(),)+ }
            }

            fn unknown(name: &str) -> $crate::UnknownName {
                $crate::UnknownName { list: stringify!($list), name: name.to_owned() }
            }
        }
    };
}

/// Serialises a type through its `Display` and `FromStr`, so that reading a file validates it.
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
