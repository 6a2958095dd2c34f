//! The words and tones in which the census's vocabulary is shown. A tone is a class of the
//! stylesheet.

use tooltally_census::{Family, ListingSource, Outcome, Reason, Signal, records::Status};
use tooltally_scoring::Formula;

/// The tone and name of a status. One that needs a key is running, and must never look broken.
pub(super) fn status(status: Status) -> (&'static str, &'static str) {
    match status {
        Status::Working => ("good", "Working"),
        Status::NeedsKey => ("key", "Needs a key"),
        Status::Unconfirmed => ("warn", "Unconfirmed"),
        Status::NotAnswering => ("bad", "Not answering"),
        Status::LocalInstall => ("none", "Local install"),
        Status::Untested => ("none", "Untested"),
    }
}

/// What a status means, in the few words that fit under its name.
pub(super) fn status_in_short(status: Status) -> &'static str {
    match status {
        Status::Working => "It started and answered.",
        Status::NeedsKey => "It runs, and asks for a key or setting.",
        Status::Unconfirmed => "No answer last time, which may pass.",
        Status::NotAnswering => "It failed on three different days.",
        Status::LocalInstall => "It ships in a form that we do not start.",
        Status::Untested => "No check has learned anything yet.",
    }
}

pub(super) fn listing_source(source: ListingSource) -> &'static str {
    match source {
        ListingSource::Registry => "MCP registry",
        ListingSource::Github => "GitHub",
        ListingSource::Npm => "npm",
    }
}

/// The tone and name of one check's result.
pub(super) fn result(reason: Reason) -> (&'static str, &'static str) {
    let (tone, name) = outcome(reason.outcome());
    (if tone == "bad" && !reason.counts_against() { "warn" } else { tone }, name)
}

pub(super) fn outcome(outcome: Outcome) -> (&'static str, &'static str) {
    match outcome {
        Outcome::Worked => ("good", "Worked"),
        Outcome::Partial => ("good", "Partly worked"),
        Outcome::NeedsConfig => ("key", "Needs set-up"),
        Outcome::Error => ("none", "Our error"),
        Outcome::Skipped => ("none", "Skipped"),
        Outcome::NoAnswer => ("bad", "No answer"),
        Outcome::Failed => ("bad", "Install failed"),
        Outcome::NotOnNpm => ("bad", "Not on npm"),
        Outcome::NotOnPypi => ("bad", "Not on PyPI"),
        Outcome::NoCommand => ("bad", "No program"),
    }
}

pub(super) fn family(family: Family) -> &'static str {
    match family {
        Family::Nightly => "Leading packages, nightly",
        Family::WeeklySweep => "Packages that need no set-up, weekly",
        Family::SetupSweep => "Packages that need set-up, weekly",
        Family::RemoteDaily => "Remote servers, daily",
    }
}

pub(super) fn ranking(formula: Formula) -> &'static str {
    match formula {
        Formula::Directory => "Servers overall",
        Formula::Usage => "Most used",
        Formula::Benchmark => "Benchmark",
        Formula::Repository => "Repositories",
        Formula::Pulse => "Agent products",
        Formula::Library => "Libraries and skills",
    }
}

pub(super) fn ranking_meaning(formula: Formula) -> &'static str {
    match formula {
        Formula::Directory => "By stars, downloads, recent work and whether the server answers.",
        _ => formula.meaning(),
    }
}

/// A name from the data files, such as `vscode_installs` or `dev-tools`, as a heading.
pub(super) fn title(name: impl AsRef<str>) -> String {
    if let Ok(signal) = name.as_ref().parse::<Signal>() {
        return signal.title().to_owned();
    }
    let name = match name.as_ref() {
        "config_count_delta" => "mcp.json files, week’s change",
        "config_repositories" => "Repositories that configure it",
        "config_owners" => "Owners who configure it",
        "config_files" => "Distinct config files",
        "csv" => "CSV",
        "maps-weather" => "Maps and weather",
        "wikipedia_30d" => "wikipedia_views_30d",
        "hn_30d" => "hn_mentions_30d",
        other => other,
    };
    if name.contains(' ') {
        return name.to_owned();
    }
    let mut title = String::new();
    for word in name.split(['_', '-']) {
        if let Some(days) = word.strip_suffix('d').filter(|days| days.parse::<u16>().is_ok()) {
            title.extend([", ", days, " days"]);
            continue;
        }
        let spaced = format!(" {word}");
        title.push_str(match word {
            "ai" => " AI",
            "api" => " API",
            "license" => " licence",
            "readme" => " README",
            "delta" => ", week’s change",
            "hn" => " Hacker News",
            _ => &spaced,
        });
    }
    let mut chars = title.trim_start().chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
