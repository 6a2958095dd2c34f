//! CSV cells that need more than serde's defaults.

/// Untrusted text, escaped so that spreadsheets do not run it. Reading removes the leading `'`.
pub(super) mod text {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(
        text: &Option<String>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        text.as_deref().map(crate::text::inert_cell).serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<String>, D::Error> {
        let text = Option::<String>::deserialize(from)?;
        Ok(text.map(|text| text.strip_prefix('\'').map(str::to_owned).unwrap_or(text)))
    }
}

/// A list in one cell, joined by `;`.
pub(super) mod joined {
    use serde::{Deserialize, Deserializer, Serializer};

    pub(crate) fn serialize<S: Serializer>(items: &[String], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&items.join(";"))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
        Ok(String::deserialize(from)?.split_terminator(';').map(str::to_owned).collect())
    }
}
