//! Evidence in a tool's name and annotations.

use super::{Hints, Hit, Signal};
use crate::words::each_word;

pub(super) fn from_hints(hints: Hints) -> impl Iterator<Item = (Hit, &'static str)> {
    // The protocol gives `destructiveHint` no meaning on a tool that is read-only.
    let destroys = hints.destructive == Some(true) && hints.read_only != Some(true);
    let reaches_out = hints.open_world == Some(true);
    let writes_out = reaches_out && (destroys || hints.read_only == Some(false));
    let evidence = [
        (destroys, Hit::Destructive, "destructiveHint"),
        (reaches_out, Hit::Signal(Signal::Network), "openWorldHint"),
        (writes_out, Hit::Signal(Signal::ExternalWrites), "openWorldHint, and not read-only"),
    ];
    evidence.into_iter().filter(|(holds, ..)| *holds).map(|(_, finding, hint)| (finding, hint))
}

/// What a word of a name says that the tool does.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Reads,
    Fetches,
    Writes,
    Destroys,
    Runs,
}

/// What a word of a name says that the tool works on.
#[derive(Clone, Copy, PartialEq)]
enum Object {
    Files,
    Database,
    Web,
    Shell,
    /// Something that lives in another system.
    Shared,
}

fn action(word: &str) -> Option<Action> {
    Some(match word {
        "get" | "list" | "read" | "search" | "find" | "describe" | "show" | "view" | "check"
        | "query" | "preview" | "validate" | "estimate" => Action::Reads,
        "fetch" | "download" | "scrape" | "crawl" | "navigate" | "browse" => Action::Fetches,
        "create" | "update" | "add" | "edit" | "write" | "move" | "send" | "post" | "publish"
        | "reply" | "merge" | "push" | "place" | "cancel" | "transfer" | "submit" | "upload" => {
            Action::Writes
        }
        "delete" | "drop" | "destroy" | "purge" | "wipe" | "truncate" | "kill" | "terminate"
        | "deploy" | "erase" | "uninstall" => Action::Destroys,
        "run" | "execute" | "exec" => Action::Runs,
        _ => return None,
    })
}

fn object(word: &str) -> Option<Object> {
    Some(match word {
        "file" | "directory" | "dir" | "filesystem" => Object::Files,
        "sql" | "postgres" | "postgre" | "postgresql" | "mysql" | "sqlite" | "mongodb"
        | "mongo" | "redis" | "cypher" | "duckdb" | "clickhouse" | "bigquery" => Object::Database,
        "url" | "web" | "webpage" | "website" | "http" | "browser" => Object::Web,
        "command" | "shell" | "bash" | "terminal" | "powershell" => Object::Shell,
        "issue" | "pull" | "ticket" | "email" | "mail" | "message" | "sms" | "tweet" | "post"
        | "comment" | "order" | "payment" | "invoice" | "transaction" | "customer" | "contact"
        | "repository" | "channel" | "webhook" | "deployment" | "fund" | "calendar" => {
            Object::Shared
        }
        _ => return None,
    })
}

pub(super) fn from_name(name: &str, hints: Hints) -> impl Iterator<Item = Hit> {
    // The first verb is the action: `get_post` and `list_deploy_keys` only read.
    let (mut does, mut objects) = (None, Vec::new());
    each_word(name, |word| match (does, action(word)) {
        (None, Some(action)) => does = Some(action),
        _ => objects.extend(object(word)),
    });
    let on = |object| objects.contains(&object);
    let may_write = hints.read_only != Some(true);
    let is_closed = hints.open_world == Some(false);
    let changes = may_write && matches!(does, Some(Action::Writes | Action::Destroys));
    let runs_commands = does == Some(Action::Runs) && on(Object::Shell);
    let uses_web = on(Object::Web) && matches!(does, Some(Action::Fetches | Action::Reads));
    let evidence = [
        (on(Object::Files) && does.is_some() && !on(Object::Shared), Signal::Filesystem),
        (on(Object::Database), Signal::Database),
        (uses_web && !is_closed, Signal::Network),
        (changes && on(Object::Shared) && !is_closed, Signal::ExternalWrites),
    ];
    let destroys = may_write && (does == Some(Action::Destroys) || runs_commands);
    let signals = evidence.into_iter().filter(|(holds, _)| *holds);
    signals.map(|(_, signal)| Hit::Signal(signal)).chain(destroys.then_some(Hit::Destructive))
}
