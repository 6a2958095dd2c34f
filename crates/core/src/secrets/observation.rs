//! Taking secrets out of what a server said.

use std::borrow::Cow;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Scope, Secrets, credential::is_identifier};
use crate::{Hint, Observation, ToolSet, json};

/// The members of a list's entry that callers rely on word for word.
const SCHEMAS: [&str; 3] = ["name", "inputSchema", "outputSchema"];

impl Secrets {
    /// Masks the evidence, detail, hint and warnings, and leaves the lists as they were sent.
    pub fn remove_from_evidence(&self, seen: &mut Observation) {
        let Observation { evidence, warnings, detail, hint, .. } = seen;
        let output = [&mut evidence.stderr, &mut evidence.stdout, &mut evidence.http_body];
        let hint = hint.as_mut().and_then(Hint::text_mut);
        let notes = evidence.variables.iter_mut().chain(warnings).chain(detail).chain(hint);
        for text in output.into_iter().chain(notes) {
            self.mask_text(text, Scope::Evidence);
        }
        evidence.oauth.iter_mut().for_each(|oauth| self.mask_json(oauth));
    }

    /// Masks all that the server said, and hashes the tools anew.
    pub fn remove_from(&self, seen: &mut Observation) {
        self.remove_from_evidence(seen);
        if self.values.values().any(|scope| *scope >= Scope::Prose) {
            self.sparing_tool_names(seen).remove_from_lists(seen);
        }
    }

    /// Exempts tool names from masking. A server's arguments often hold a tool's name, or a word of
    /// it such as `neo4j`, and masking that would make different tools look the same.
    fn sparing_tool_names(&self, seen: &Observation) -> Cow<'_, Self> {
        let mut secrets = Cow::Borrowed(self);
        for tool in seen.tools.iter().flat_map(ToolSet::tools) {
            let words = tool.name().split(['_', '-', '.']).filter(|word| word.len() < 8);
            for part in words.chain(Some(tool.name()).filter(|name| is_identifier(name))) {
                let is_masked_in_lists = |scope| (Scope::Prose..Scope::Always).contains(scope);
                if secrets.values.get(part).is_some_and(is_masked_in_lists) {
                    secrets.to_mut().values.insert(part.to_owned(), Scope::Spared);
                    secrets.to_mut().masker.take();
                }
            }
        }
        secrets
    }

    fn remove_from_lists(&self, seen: &mut Observation) {
        let mut revisions = Vec::from_iter(&mut seen.protocol);
        if let Some(handshake) = &mut seen.handshake {
            self.mask_json(&mut handshake.server_info);
            self.mask_json(&mut handshake.capabilities);
            self.mask_json(&mut handshake.instructions);
            revisions.extend(&mut handshake.revisions);
        }
        for revision in revisions {
            self.mask_text(revision, Scope::Schemas);
        }
        let mut tools = seen.tools.take().map(|tools| tools.items().to_vec());
        let lists =
            [&mut tools, &mut seen.resources, &mut seen.resource_templates, &mut seen.prompts];
        lists.into_iter().flatten().flatten().for_each(|item| self.mask_json(item));
        tools.into_iter().for_each(|tools| seen.set_tools(tools.into()));
    }

    fn mask_text(&self, text: &mut String, place: Scope) -> bool {
        self.mask_in(text, place).map(|masked| *text = masked).is_some()
    }

    /// Leaves a value that holds no secret exactly as it was.
    fn mask_json<T: Serialize + DeserializeOwned>(&self, value: &mut T) {
        let Ok(text) = serde_json::to_string(&*value) else { return };
        let Ok(mut json) = json::from_slice(text.as_bytes()) else { return };
        // Parsing keeps only the last of two equal keys, and the first may hold the secret.
        let is_in_text = || self.mask_in(&text, Scope::Always).is_some();
        if (self.mask_value(&mut json, Scope::Prose) || is_in_text())
            && let Ok(masked) = serde_json::from_str(&json.to_string())
        {
            *value = masked;
        }
    }

    /// Returns whether anything was masked.
    fn mask_value(&self, value: &mut Value, place: Scope) -> bool {
        match value {
            Value::String(text) => self.mask_text(text, place),
            Value::Number(number) => {
                let masked = self.mask_in(&number.to_string(), Scope::Always);
                masked.map(|masked| *value = masked.into()).is_some()
            }
            Value::Array(items) => {
                items.iter_mut().fold(false, |any, item| self.mask_value(item, place) | any)
            }
            Value::Object(members) => {
                let mut any = false;
                for (mut key, mut member) in std::mem::take(members) {
                    let inner = if SCHEMAS.contains(&&*key) { Scope::Schemas } else { place };
                    any |= self.mask_value(&mut member, inner);
                    // Keep short plain keys, or a password such as `type` would break the schema.
                    if key.len() > "description".len() || !super::is_plain(&key) {
                        any |= self.mask_text(&mut key, place);
                    }
                    members.insert(key, member);
                }
                any
            }
            Value::Null | Value::Bool(_) => false,
        }
    }
}
