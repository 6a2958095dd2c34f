//! What counts as a secret: which values to withhold from a server, and which to mask when a
//! server repeats them.
//!
//! Withholding a harmless value breaks a working server, so only values that look like credentials
//! are withheld. Masking a harmless value costs little, so any value is masked, at least in logs.

mod credential;
mod files;
mod masker;
mod observation;
mod parts;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use url::Url;

pub(crate) use self::credential::{is_path_token, is_plain, looks_like_a_token};
#[cfg(feature = "client-config")]
pub use self::files::PROJECT_FILES;
pub use self::files::is_private_file;
use self::masker::{Masker, Scope};
use self::parts::{Kind, Parts};

/// Shorter values are not masked, as they would match inside ordinary words.
const MIN_SECRET_BYTES: usize = 4;
/// What JavaScript's `encodeURIComponent` and Python's `quote` both escape.
const URL_COMPONENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Whether the name of a variable or header, or the shape of any part of its value, suggests a
/// credential.
///
/// ```
/// # use tooltally_core::holds_a_credential;
/// assert!(holds_a_credential("API_KEY", "swordfish"));
/// assert!(holds_a_credential("DATABASE_URL", "mysql://me:swordfish@db/app"));
/// assert!(!holds_a_credential("TOOLSETS", "tides,ports"));
/// ```
pub fn holds_a_credential(name: &str, value: &str) -> bool {
    let mut parts = Parts::new(&|_| false);
    parts.named(name, value);
    parts.found.iter().any(|(_, kind)| *kind == Kind::Credential)
}

/// Values to keep out of whatever is shown or stored.
///
/// A value is masked whole and piece by piece: inside JSON, shell strings, URLs and pairs such as
/// `user:password`. Lists are hashed and compared, so there a short word such as `production` is
/// left alone, and so are plain words in a schema, unless they were given as a credential.
///
/// ```
/// # use tooltally_core::Secrets;
/// let mut secrets = Secrets::default();
/// secrets.add_arguments(&["--config", r#"{"apiKey":"k3y-0001"}"#], |_| false);
/// assert_eq!(secrets.mask("bad key k3y-0001"), "bad key ***");
/// ```
#[derive(Clone, Default)]
pub struct Secrets {
    values: BTreeMap<String, Scope>,
    masker: OnceLock<Masker>,
}

impl Secrets {
    /// What stands in a secret's place.
    pub const MASK: &str = crate::text::MASK;

    /// Adds a command's arguments, apart from the names of options and of files that exist.
    pub fn add_arguments(&mut self, arguments: &[impl AsRef<str>], is_file: impl Fn(&str) -> bool) {
        self.add(&is_file, |parts| parts.arguments(arguments));
    }

    /// Adds the value of a variable or header, unless it is the name of a file that exists.
    pub fn add_named(&mut self, name: &str, value: &str, is_file: impl Fn(&str) -> bool) {
        self.add(&is_file, |parts| parts.named(name, value));
    }

    /// Adds a value that the server was not given. If it is a plain word, finding it in a list is
    /// a coincidence.
    pub fn add_withheld(&mut self, value: &str) {
        let mut parts = Parts::new(&|_| false);
        parts.value(value, false);
        parts.found.iter().for_each(|(part, _)| self.insert(part, Kind::Value));
    }

    /// Adds an address's login, query values and path tokens.
    pub fn add_url(&mut self, url: &Url) {
        self.add(&|_| false, |parts| parts.url(url.as_str()));
    }

    /// Masks each secret, and the part of one that is left where a long text was cut.
    pub fn mask(&self, text: &str) -> String {
        self.mask_in(text, Scope::Evidence).unwrap_or_else(|| text.to_owned())
    }

    /// Masks what may be secret in a target or command that could not be read, so that a message
    /// can quote it: a login, the tokens of a path, a query, and all after the first word.
    pub fn mask_typed(text: &str) -> String {
        let text = text.trim();
        let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let mut secrets = Self::default();
        secrets.add_arguments(&Vec::from_iter(rest.split_whitespace()), |_| false);
        if first.contains(['/', '?']) {
            secrets.add(&|_| false, |parts| parts.url(first));
        } else if holds_a_credential("", first) {
            secrets.add_withheld(first);
        }
        secrets.mask(text)
    }

    fn mask_in(&self, text: &str, place: Scope) -> Option<String> {
        if self.values.is_empty() {
            return None;
        }
        self.masker.get_or_init(|| Masker::new(&self.values)).mask(text, place)
    }

    fn add(&mut self, is_file: &dyn Fn(&str) -> bool, collect: impl FnOnce(&mut Parts<'_>)) {
        let mut parts = Parts::new(is_file);
        collect(&mut parts);
        parts.found.iter().for_each(|(part, kind)| self.insert(part, *kind));
    }

    fn insert(&mut self, text: &str, kind: Kind) {
        if text.trim_matches('*').len() < MIN_SECRET_BYTES {
            return;
        }
        self.masker.take();
        let scope = scope_of(text, kind);
        let in_json = Value::from(text).to_string();
        let mut forms = vec![
            text.to_owned(),
            in_json[1..in_json.len() - 1].to_owned(),
            url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
            utf8_percent_encode(text, URL_COMPONENT).to_string(),
        ];
        if kind == Kind::Credential && !is_plain(text) {
            forms.extend([text.to_lowercase(), text.to_uppercase()]);
        }
        for form in forms {
            let known = self.values.entry(form).or_insert(scope);
            *known = scope.max(*known);
        }
    }
}

fn scope_of(text: &str, kind: Kind) -> Scope {
    let has_digit = text.contains(char::is_numeric);
    let is_long =
        text.len() >= 16 || text.len() >= 8 && (has_digit || text.contains(['/', ':', '@']));
    let is_mixed = has_digit && text.contains(char::is_alphabetic);
    match kind {
        Kind::Credential => Scope::Always,
        Kind::FileName => Scope::Spared,
        // Such as `application/json` or `api.github.com`, which a schema may well offer.
        Kind::Value if text.len() >= 8 && is_compound_name(text) => Scope::Prose,
        _ if !is_plain(text) && (text.len() >= 8 || is_mixed) => Scope::Schemas,
        Kind::PossiblePassword if text.len() >= 8 => Scope::Prose,
        _ if is_long => Scope::Prose,
        _ => Scope::Evidence,
    }
}

fn is_compound_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.contains(['.', '/'])
        && text.split(['.', '/']).all(is_plain)
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}
