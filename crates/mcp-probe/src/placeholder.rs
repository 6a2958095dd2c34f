//! Made-up values of a plausible shape, for servers that check a setting before they list.

use tooltally_core::{Observation, Reason};

use crate::pattern::pattern;

/// Reserved, so it never resolves.
const HOST: &str = "placeholder.invalid";
/// Forty hex digits pass most checks of a key's length and alphabet.
const KEY: &str = "0123456789abcdef0123456789abcdef01234567";
const UUID: &str = "00000000-0000-4000-8000-000000000000";

const SECRET_WORDS: &[&str] = &[
    "key", "apikey", "token", "secret", "password", "pass", "pwd", "pat", "auth", "cookie", "jwt",
];
const ADDRESS_WORDS: &[&str] = &["url", "uri", "endpoint", "dsn", "connection", "string"];
const ACCOUNT_WORDS: &[&str] = &[
    "id",
    "user",
    "username",
    "email",
    "account",
    "org",
    "organization",
    "tenant",
    "project",
    "domain",
    "subdomain",
    "site",
    "workspace",
    "region",
    "credentials",
    "database",
];
/// A word in a name, and the scheme of the address that it calls for.
const SCHEMES: &[(&str, &str)] = &[
    ("mongo", "mongodb"),
    ("mysql", "mysql"),
    ("maria", "mysql"),
    ("redis", "redis"),
    ("neo4j", "bolt"),
    ("amqp", "amqp"),
    ("postgres", "postgresql"),
    ("pg", "postgresql"),
    ("database", "postgresql"),
    ("db", "postgresql"),
    ("dsn", "postgresql"),
];

/// Whether setting a variable could change which code runs, or where it connects through.
pub fn changes_what_runs(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "PATH",
        "HOME",
        "TMPDIR",
        "SHELL",
        "ENV",
        "IFS",
        "BASH_ENV",
        "CLASSPATH",
        "GCONV_PATH",
        "VIRTUAL_ENV",
        "OPENSSL_CONF",
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "ALL_PROXY",
        "NO_PROXY",
    ];
    const PREFIXES: &[&str] = &[
        "NODE_",
        "LD_",
        "DYLD_",
        "PYTHON",
        "NPM_CONFIG_",
        "UV_",
        "PIP_",
        "BUN_",
        "DENO_",
        "PERL",
        "RUBY",
        "JAVA_",
        "_JAVA_",
        "JDK_",
        "DOTNET_",
        "CORECLR_",
        "GIT_SSH",
        "GIT_EXEC",
        "GIT_CONFIG",
        "BASH_FUNC_",
        "GLIBC_",
        "SSL_CERT_",
        "XDG_",
        "TOOLTALLY_",
    ];
    let name = name.to_ascii_uppercase();
    NAMES.contains(&&*name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).collect()
}

/// Whether a variable seems to say whom or where to connect to, rather than tune behaviour.
pub(crate) fn identifies_an_account(name: &str) -> bool {
    let mut known = SECRET_WORDS.iter().chain(ADDRESS_WORDS).chain(ACCOUNT_WORDS);
    words(name).last().is_some_and(|last| known.any(|word| word == last))
}

/// Invents a value for a variable or argument, guided by its name and a documented example.
///
/// Only the prefix of a secret's example is used, so the result is never a real credential.
///
/// ```
/// use tooltally_mcp_probe::placeholder::value_for;
///
/// assert_eq!(value_for("TIDES_BASE_URL", None), "https://placeholder.invalid");
/// assert!(value_for("TIDES_TOKEN", Some("td_live_...")).starts_with("td_live_0123"));
/// assert_eq!(value_for("TIDES_UNITS", Some("metres")), "metres");
/// ```
pub fn value_for(name: &str, example: Option<&str>) -> String {
    let words = words(name);
    let last_is = |known: &[&str]| words.last().is_some_and(|last| known.contains(&last.as_str()));
    let any_is = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
    let example = example.unwrap_or_default();
    let is_blank_to_fill =
        pattern!(r"(?i-u)^$|[<>{}$*]|\.\.\.|your|xxx|example|path[ -~]to|here$|^[/~]|^[a-z]:\\")
            .is_match(example);

    if last_is(SECRET_WORDS) {
        let prefix =
            pattern!(r"^(?:[a-z]{2,6}[-_])(?:(?:test|live|pat|proj|ant|api)[-_])?").find(example);
        let prefix =
            prefix.map(|found| found.as_str()).filter(|prefix| !prefix.starts_with("your"));
        return format!("{}{KEY}", prefix.unwrap_or_default());
    }
    if last_is(ADDRESS_WORDS) || example.contains("://") {
        let by_name =
            SCHEMES.iter().find(|(hint, _)| words.iter().any(|word| word.starts_with(hint)));
        let by_example =
            pattern!(r"^([a-z][a-z0-9+]*)://").captures(example).and_then(|c| c.get(1));
        return match by_example.map(|m| m.as_str()).or(by_name.map(|(_, scheme)| *scheme)) {
            None | Some("http" | "https") => format!("https://{HOST}"),
            Some("sqlite") => "sqlite:///placeholder.db".into(),
            Some(scheme @ ("redis" | "bolt" | "ws" | "wss")) => format!("{scheme}://{HOST}"),
            Some(scheme) => format!("{scheme}://placeholder:placeholder@{HOST}/placeholder"),
        };
    }
    if !is_blank_to_fill {
        return example.to_owned();
    }
    if any_is(&["db", "database", "sqlite"]) && any_is(&["path", "file"])
        || last_is(&["db", "sqlite"])
    {
        "placeholder.db".into()
    } else if any_is(&["file", "json", "credentials", "config"]) {
        "placeholder.json".into()
    } else if any_is(&[
        "path",
        "paths",
        "dir",
        "dirs",
        "directory",
        "folder",
        "root",
        "vault",
        "repo",
    ]) {
        ".".into()
    } else if last_is(&["host", "hostname", "domain", "server"]) {
        HOST.into()
    } else if last_is(&["email", "mail"]) {
        "placeholder@example.com".into()
    } else if last_is(&["port", "timeout", "limit", "size", "ms", "seconds"]) {
        "8080".into()
    } else if last_is(&["region"]) {
        "us-east-1".into()
    } else if last_is(&["id", "uuid"]) {
        UUID.into()
    } else if last_is(&["transport"]) {
        "stdio".into()
    } else if any_is(&["enable", "enabled"]) {
        "true".into()
    } else {
        "placeholder".into()
    }
}

/// Gives a made-up value to each reference to one of `names`, in any MCP client's syntax.
///
/// ```
/// use tooltally_mcp_probe::placeholder::fill_references;
///
/// let filled = fill_references("--host=${env:DB_HOST} $OTHER", &["DB_HOST".into()]);
/// assert_eq!(filled, "--host=placeholder.invalid $OTHER");
/// ```
pub fn fill_references(text: &str, names: &[String]) -> String {
    let fill = |text: String, name: &String| {
        let forms = ["${{ N }}", "${{N}}", "${env:N}", "${N}", "{env:N}", "{N}", "$N"];
        let value = value_for(name, None);
        forms.iter().fold(text, |text, form| text.replace(&form.replace('N', name), &value))
    };
    names.iter().rev().fold(text.to_owned(), fill)
}

/// Whether a crash is a bug that no setting can cause or fix, such as a syntax error.
pub fn is_a_fault_in_code(seen: &Observation) -> bool {
    let fault = pattern!(
        r"^(?:Syntax|Reference|Name|Indentation|Import)Error(?-u:\b)|is not a (?:function|constructor)"
    );
    let is_fault = |line: &str| fault.is_match(line) && !line.contains("JSON");
    seen.reason == Reason::Crashed && seen.detail.as_deref().is_some_and(is_fault)
}

/// Whether made-up values may explain a failure: it names one of them or its variable, speaks of
/// credentials, or says nothing at all. `placeholders` are names with their values.
pub fn may_explain(placeholders: &[(String, String)], seen: &Observation) -> bool {
    let evidence = &seen.evidence;
    let output = [&evidence.stderr, &evidence.stdout, &evidence.http_body];
    let is_unexplained = match evidence.http_status {
        // Services hide what a stranger may not see behind a 400 or a 404.
        Some(status) => status < 500,
        None => seen.reason == Reason::Crashed && output.iter().all(|text| text.trim().is_empty()),
    };
    let credentials = pattern!(
        r"(?i-u)\b(?:(?:api|access|private)?[ _-]?keys?|tokens?|(?:un)?auth\w*|credentials?|passwords?|secrets?|log ?in|40[13])\b"
    );
    let points_to_one = |text: &String| {
        let words = || text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
        let is_named = |(name, value): &(String, String)| {
            words().any(|word| word.eq_ignore_ascii_case(name))
                || value.len() > 3 && text.contains(&value[..value.floor_char_boundary(10)])
        };
        credentials.is_match(text) || placeholders.iter().any(is_named)
    };
    is_unexplained || output.into_iter().chain(&seen.detail).any(points_to_one)
}

/// A key with the prefix that a complaint about its format asks for.
pub(crate) fn key_as_demanded(complaint: &str) -> Option<String> {
    let demand = pattern!(
        r#"(?i-u)(?:(?:start|begin)(?:s|ing)? with|prefix(?:ed with)?|expected|format)[: ]+["'`]?([a-z][a-z0-9_-]{0,14}[-_])(?:[ *."'`,)<x]|$)"#
    );
    Some(format!("{}{KEY}", &demand.captures(complaint)?[1]))
}

/// Whether a value is one of our made-up keys.
pub(crate) fn is_key(value: &str) -> bool {
    value.ends_with(KEY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_take_the_shape_that_the_name_calls_for() {
        for (name, example, value) in [
            (
                "MONGODB_URI",
                None,
                "mongodb://placeholder:placeholder@placeholder.invalid/placeholder",
            ),
            ("WIKI", Some("https://your-company.example/wiki"), "https://placeholder.invalid"),
            ("<path-to-db>", None, "placeholder.db"),
            ("--vault", Some("/path/to/vault"), "."),
            ("USER_EMAIL", Some("your.name@example.com"), "placeholder@example.com"),
            ("API_KEY", Some("your_api_key"), KEY),
            ("API_KEY", Some("AKIAsomethingThatLooksReal"), KEY),
        ] {
            assert_eq!(value_for(name, example), value, "{name}");
        }
    }

    #[test]
    fn a_complaint_about_the_format_gives_the_prefix() {
        for complaint in
            ["Key must start with \"td_\".", "Invalid key format. Expected td_* or tk_*"]
        {
            assert_eq!(key_as_demanded(complaint), Some(format!("td_{KEY}")));
        }
        assert_eq!(key_as_demanded("expected a key"), None);
    }
}
