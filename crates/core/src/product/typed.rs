//! Checks and normalises identifiers as people type them, so that a mistake is named where it is.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::{PackageId, Registry, RepositoryId};

/// Reads one identifier or a list of them, each once, checked and normalised by `read`.
fn identifiers<'de, D: Deserializer<'de>, T: PartialEq>(
    from: D,
    expected: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>, D::Error> {
    let items = match Value::deserialize(from)? {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        item => vec![item],
    };
    let mut all = Vec::new();
    for item in items {
        let identifier = match &item {
            Value::String(text) => read(text.trim()),
            Value::Number(number) => read(&number.to_string()),
            _ => None,
        };
        let identifier =
            identifier.ok_or_else(|| de::Error::custom(format!("{item} is not {expected}")))?;
        if !all.contains(&identifier) {
            all.push(identifier);
        }
    }
    Ok(all)
}

fn at_most_one<T, E: de::Error>(mut all: Vec<T>) -> Result<Option<T>, E> {
    if all.len() > 1 { Err(E::custom("this key takes one value")) } else { Ok(all.pop()) }
}

pub(super) fn name<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let name = String::deserialize(from)?;
    if !name.contains(char::is_alphanumeric) {
        return Err(de::Error::custom("a product's name needs a letter or a digit"));
    }
    Ok(name.trim().to_owned())
}

pub(super) fn repositories<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<RepositoryId>, D::Error> {
    identifiers(from, "a GitHub repository such as \"owner/name\"", |text| {
        text.parse().ok().filter(RepositoryId::is_on_github)
    })
}

fn package(registry: Registry, text: &str) -> Option<PackageId> {
    PackageId::new(registry, text.strip_prefix(&format!("{registry}:")).unwrap_or(text)).ok()
}

pub(super) fn npm<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PackageId>, D::Error> {
    identifiers(from, "the name of an npm package", |text| package(Registry::Npm, text))
}

pub(super) fn pypi<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PackageId>, D::Error> {
    identifiers(from, "the name of a PyPI package", |text| package(Registry::Pypi, text))
}

/// Plain words between slashes, in lower case, as every service here ignores case.
fn path(text: &str) -> Option<String> {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.@+".contains(&b))
    };
    text.split('/').all(is_plain).then(|| text.to_ascii_lowercase())
}

pub(super) fn paths<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    identifiers(from, "a plain name; write the name, not its address", path)
}

pub(super) fn extensions<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    identifiers(from, "an extension's id such as \"publisher.name\"", |text| {
        let id = path(&text.replacen('/', ".", 1))?;
        (id.split_once('.').is_some_and(|(_, name)| path(name).is_some()) && !id.contains('/'))
            .then_some(id)
    })
}

pub(super) fn images<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    identifiers(from, "a Docker Hub image such as \"namespace/name\"", |text| {
        let text = text.trim_start_matches("docker.io/").trim_start_matches("_/");
        let image = path(text.split([':', '@']).next().filter(|_| !text.contains("://"))?)?;
        match image.split_once('/') {
            None => Some(format!("library/{image}")),
            Some((owner, name)) => (!owner.contains('.') && !name.contains('/')).then_some(image),
        }
    })
}

pub(super) fn numbers<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u64>, D::Error> {
    identifiers(from, "the number in the address of its page", |text| {
        text.trim_start_matches("id").parse().ok()
    })
}

pub(super) fn texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    identifiers(from, "a name of at most 255 bytes; write the name, not its address", |text| {
        let is_name = text.contains(char::is_alphanumeric) && !text.contains("://");
        (is_name && text.len() <= 255).then(|| text.to_owned())
    })
}

pub(super) fn host<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    at_most_one(identifiers(from, "a host name such as \"example.org\"", |text| {
        let text = text.split_once("://").map_or(text, |(_, rest)| rest).trim_end_matches('/');
        match url::Host::parse(text) {
            Ok(url::Host::Domain(name)) => path(&name).filter(|name| name.contains('.')),
            _ => None,
        }
    })?)
}

pub(super) fn domain<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(host(from)?.map(|host| host.trim_start_matches("www.").to_owned()))
}

pub(super) fn qualifier<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    at_most_one(identifiers(from, "one qualifier such as \"head:codex/\"", |text| {
        let is_plain = |b: u8| b.is_ascii_alphanumeric() || b":/-_.[]".contains(&b);
        (text.contains(':') && text.bytes().all(is_plain)).then(|| text.to_owned())
    })?)
}
