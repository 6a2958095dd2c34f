//! Reads the official registry's records, in every spelling that it has used.

use jiff::Timestamp;
use serde_json::Value;

use super::{ListedPackage, ListedRemote, Listing, ListingSource, OtherForm};
use crate::{PackageId, Registry, Setup, Variable, text::one_line};

const OFFICIAL: &str = "io.modelcontextprotocol.registry/official";
/// The registry's own limit is 200.
const MAX_NAME_BYTES: usize = 256;
/// One package may be listed once for each transport, and a bundle once for each platform.
const MAX_PACKAGE_FORMS: usize = 4 * Listing::MAX_TARGETS;

/// Why a record of the official registry is not a listing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ListingError {
    /// It is not an object with a usable name.
    #[error("a record has no name of at most {MAX_NAME_BYTES} bytes")]
    Nameless,
    /// Its status is new to us, and might mean that it must not be run.
    #[error("{name} has the unknown status {status:?}")]
    Status {
        /// The record's name.
        name: String,
        /// The status as written.
        status: String,
    },
}

/// One version of one server in the official registry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RegistryRecord {
    /// What it says.
    pub listing: Listing,
    /// Whether it is the server's newest version.
    pub is_latest: bool,
}

impl RegistryRecord {
    /// Reads one item of the list API. A field of the wrong type counts as absent.
    ///
    /// ```
    /// # use tooltally_core::RegistryRecord;
    /// let record = RegistryRecord::read(&serde_json::json!({"server": {
    ///     "name": "example.tides/mcp",
    ///     "packages": [{"registryType": "pypi", "identifier": "Tide_Tables"}],
    /// }}))?;
    /// assert_eq!(record.listing.packages[0].id.to_string(), "pypi:tide-tables");
    /// assert!(record.listing.packages[0].no_setup);
    /// # Ok::<(), tooltally_core::ListingError>(())
    /// ```
    pub fn read(record: &Value) -> Result<Self, ListingError> {
        let server = record.get("server").unwrap_or(record);
        let official = &record["_meta"][OFFICIAL];
        let detail = &server["version_detail"];
        let name = text(server, &["name"]).filter(|name| name.len() <= MAX_NAME_BYTES);
        let name = name.ok_or(ListingError::Nameless)?.to_owned();
        let mut listing = Listing::new(ListingSource::Registry, &name);
        if let Some(status) = text(official, &["status"]).or(text(server, &["status"])) {
            let Ok(status) = status.to_ascii_lowercase().parse() else {
                return Err(ListingError::Status { name, status: one_line(status, 40) });
            };
            listing.status = status;
        }
        listing.title = owned(server, &["title"]);
        listing.description = owned(server, &["description"]);
        listing.version = owned(server, &["version"]).or(owned(detail, &["version"]));
        listing.repository = text(&server["repository"], &["url"]).and_then(|url| url.parse().ok());
        listing.subfolder = owned(&server["repository"], &["subfolder"]);
        listing.website = owned(server, &["websiteUrl", "website_url"]);
        listing.published_at =
            time(official, &["publishedAt", "published_at"]).or(time(detail, &["release_date"]));
        listing.updated_at = time(official, &["updatedAt", "updated_at"]);
        for package in list(server, &["packages"]).iter().take(MAX_PACKAGE_FORMS) {
            add_package(&mut listing, package);
        }
        let remotes = list(server, &["remotes"]).iter().filter_map(remote);
        listing.remotes = remotes.take(Listing::MAX_TARGETS).collect();
        let is_latest = [official, detail]
            .into_iter()
            .find_map(|part| field(part, &["isLatest", "is_latest"])?.as_bool());
        Ok(Self { listing, is_latest: is_latest.unwrap_or(true) })
    }
}

fn add_package(listing: &mut Listing, package: &Value) {
    let Some(identifier) = text(package, &["identifier", "name"]) else { return };
    let kind = text(package, &["registryType", "registry_type", "registry_name"]);
    let kind = kind.unwrap_or("unknown").to_ascii_lowercase();
    let id = kind.parse::<Registry>().ok().and_then(|at| PackageId::new(at, identifier).ok());
    let Some(id) = id else {
        let form = OtherForm { kind, identifier: identifier.to_owned() };
        if !listing.other_forms.contains(&form) {
            listing.other_forms.push(form);
        }
        return;
    };
    let package = listed_package(id, package);
    // One package is often listed once for each transport; the stdio form is the one we start.
    match listing.packages.iter_mut().find(|known| known.id == package.id) {
        Some(known) if package.stdio && !known.stdio => *known = package,
        Some(_) => {}
        None => listing.packages.push(package),
    }
}

fn listed_package(id: PackageId, package: &Value) -> ListedPackage {
    let variables = list(package, &["environmentVariables", "environment_variables"]);
    let variables: Vec<_> = variables.iter().filter_map(variable).collect();
    let declared = list(package, &["packageArguments", "package_arguments"]);
    let needed = declared.iter().filter(|input| is_required(input) || is_fixed(input));
    let arguments: Vec<String> = needed.clone().flat_map(words).collect();
    let asks_user = needed.clone().any(|input| given_value(input).is_none() && !is_switch(input));
    let stdio = text(&package["transport"], &["type"]).is_none_or(|kind| kind == "stdio");
    ListedPackage {
        id,
        version: owned(package, &["version"]).filter(|version| version != "latest"),
        stdio,
        no_setup: stdio
            && !variables.iter().any(|variable| variable.required)
            && !declared.iter().any(is_required),
        fixed_arguments: if asks_user { Vec::new() } else { arguments.clone() },
        setup: Setup {
            variables,
            arguments: if arguments.is_empty() { Vec::new() } else { vec![arguments] },
        },
    }
}

fn variable(input: &Value) -> Option<Variable> {
    let first_choice = input["choices"][0].as_str().map(str::to_owned);
    let example = given_value(input).or(owned(input, &["placeholder"])).or(first_choice);
    Some(Variable { name: owned(input, &["name"])?, required: is_required(input), example })
}

/// The words that one declared argument adds to a command line.
fn words(input: &Value) -> Vec<String> {
    let name = text(input, &["name"]);
    let flag = name.filter(|_| text(input, &["type"]) == Some("named"));
    let flag =
        flag.map(|flag| if flag.starts_with('-') { flag.into() } else { format!("--{flag}") });
    let value = given_value(input).or_else(|| {
        let hint = text(input, &["valueHint", "value_hint"]).or(name).unwrap_or("value");
        (!is_switch(input)).then(|| format!("<{}>", hint.trim_matches(['-', '<', '>'])))
    });
    flag.into_iter().chain(value).collect()
}

fn remote(remote: &Value) -> Option<ListedRemote> {
    let headers = list(remote, &["headers"]).iter();
    Some(ListedRemote {
        url: fill(text(remote, &["url"])?, &remote["variables"]),
        sse: text(remote, &["type", "transport_type"]) == Some("sse"),
        required_headers: (headers.filter(|header| is_required(header)))
            .filter_map(|header| owned(header, &["name"]))
            .collect(),
    })
}

fn is_required(input: &Value) -> bool {
    field(input, &["isRequired", "is_required"]).is_some_and(|required| required == true)
}

fn is_fixed(input: &Value) -> bool {
    text(input, &["value"]).is_some() && given_value(input).is_some()
}

fn is_switch(input: &Value) -> bool {
    text(input, &["type"]) == Some("named") && text(input, &["format"]) == Some("boolean")
}

/// An input's value or default, unless the user must complete it.
fn given_value(input: &Value) -> Option<String> {
    let value = fill(text(input, &["value", "default"])?, &input["variables"]);
    let is_template = value.contains('{') && !value.contains('"');
    (!is_template).then_some(value)
}

/// Replaces each `{name}` that has a value or default. Values are not expanded in turn.
fn fill(template: &str, variables: &Value) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('}').and_then(|(name, rest)| {
            let value = text(&variables[name], &["value", "default"])?;
            (value.len() <= MAX_NAME_BYTES).then_some([value, rest])
        });
        filled.extend(known.unwrap_or(["{", piece]));
    }
    filled
}

fn field<'a>(object: &'a Value, spellings: &[&str]) -> Option<&'a Value> {
    spellings.iter().find_map(|key| object.get(key).filter(|value| !value.is_null()))
}

fn text<'a>(object: &'a Value, spellings: &[&str]) -> Option<&'a str> {
    spellings.iter().filter_map(|key| Some(object[key].as_str()?.trim())).find(|s| !s.is_empty())
}

fn owned(object: &Value, spellings: &[&str]) -> Option<String> {
    text(object, spellings).map(str::to_owned)
}

fn time(object: &Value, spellings: &[&str]) -> Option<Timestamp> {
    text(object, spellings)?.parse().ok()
}

fn list<'a>(object: &'a Value, spellings: &[&str]) -> &'a [Value] {
    field(object, spellings).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ListingStatus;

    fn read(record: Value) -> Listing {
        RegistryRecord::read(&record).unwrap().listing
    }

    #[test]
    fn old_spellings_give_the_same_listing() {
        let current = read(json!({"server": {"name": "a/b", "version": "1",
            "packages": [{"registryType": "npm", "identifier": "b",
                "environmentVariables": [{"name": "KEY", "isRequired": true}]}],
            "remotes": [{"type": "sse", "url": "https://b.example/sse"}]},
            "_meta": {OFFICIAL: {"status": "deleted"}}}));
        let oldest = read(json!({"name": "a/b", "status": "deleted",
            "version_detail": {"version": "1"},
            "packages": [{"registry_name": "npm", "name": "b",
                "environment_variables": [{"name": "KEY", "is_required": true}]}],
            "remotes": [{"transport_type": "sse", "url": "https://b.example/sse"}]}));
        assert_eq!(current, oldest);
        assert_eq!(current.status, ListingStatus::Deleted);
        assert!(!current.packages[0].no_setup && current.remotes[0].sse);
    }

    #[test]
    fn arguments_are_split_into_fixed_and_asked_for() {
        let package = |arguments: Value| {
            let packages = json!([
                {"registryType": "npm", "identifier": "b", "transport": {"type": "sse"}},
                {"registryType": "npm", "identifier": "b", "packageArguments": arguments}]);
            read(json!({"name": "a/b", "packages": packages})).packages.remove(0)
        };
        let fixed = package(json!([{"value": "mcp"}, {"type": "named", "name": "--port"}]));
        assert!(fixed.no_setup && fixed.stdio);
        assert_eq!(fixed.fixed_arguments, ["mcp"]);
        let asked = package(json!([{"value": "mcp"},
            {"type": "named", "name": "root", "isRequired": true, "valueHint": "path"}]));
        assert!(!asked.no_setup && asked.fixed_arguments.is_empty());
        assert_eq!(asked.setup.arguments, [["mcp", "--root", "<path>"]]);
    }

    #[test]
    fn only_complete_addresses_and_valid_names_can_be_probed() {
        let listing = read(json!({"name": "a/b",
            "packages": [{"registryType": "npm", "identifier": "--flag"}, 7],
            "remotes": [
                {"url": "https://{zone}.b.example/mcp", "variables": {"zone": {"default": "eu"}}},
                {"url": "https://b.example/{tenant}/mcp"}, {"url": "file:///etc/passwd"}]}));
        let addresses: Vec<_> = listing.remotes.iter().filter_map(ListedRemote::address).collect();
        assert_eq!(addresses, ["https://eu.b.example/mcp".parse().unwrap()]);
        assert!(listing.packages.is_empty());
        assert_eq!(listing.other_forms.len(), 1);
    }

    #[test]
    fn nameless_records_and_unknown_statuses_are_refused() {
        for record in [json!(7), json!({"server": []}), json!({"name": "a", "status": "banned"})] {
            assert!(RegistryRecord::read(&record).is_err(), "{record}");
        }
    }
}
