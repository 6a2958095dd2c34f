//! Enums whose values have a fixed name in files and on the command line.

/// A word that is not one of the allowed ones.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{found:?} is not one of: {}", allowed.join(", "))]
pub struct UnknownName {
    /// The word that was given.
    pub found: String,
    /// The words that are allowed.
    pub allowed: &'static [&'static str],
}

/// Declares an enum with one published name for each variant, the same for strum and serde.
macro_rules! named {
    (
        $(#[$attribute:meta])+
        pub enum $list:ident { $( #[doc = $about:literal] $variant:ident = $name:literal, )+ }
    ) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[strum(ascii_case_insensitive, parse_err_ty = crate::UnknownName, parse_err_fn = Self::unknown)]
        $(#[$attribute])+
        pub enum $list { $( #[doc = $about] #[serde(rename = $name)] #[strum(serialize = $name)] $variant, )+ }

        impl $list {
            /// Every value, in the documented order.
            pub const ALL: &'static [Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The name used in files and output.
            pub fn as_str(self) -> &'static str {
                self.into()
            }

            /// One sentence on what it means.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $about.trim(),)+ }
            }

            fn unknown(word: &str) -> crate::UnknownName {
                crate::UnknownName { found: word.to_owned(), allowed: &[$($name),+] }
            }
        }
    };
}
pub(crate) use named;
