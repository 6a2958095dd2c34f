//! `tooltally doctor`

use anyhow::Result;
use serde::Serialize;
use tooltally_mcp_probe::Prober;
use tooltally_mcp_probe::install::Program;
use tooltally_mcp_probe::registry::RegistryError;
use tooltally_mcp_probe::sandbox::{Sandbox, SandboxKind};
use tooltally_signals::{Problem, online::Check};
use url::Url;

use crate::census_dir::CensusDir;
use crate::probing;
use crate::settings::Settings;
use crate::stages::online;
use crate::{Answer, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally doctor
  tooltally doctor --online

Exits with 1 when it finds a problem.")]
pub struct Args {
    #[command(flatten)]
    census: CensusDir,
    /// Also try each outside service, with one request
    #[arg(long)]
    online: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Finding {
    check: String,
    state: &'static str,
    detail: String,
}

impl Finding {
    const PROBLEM: &str = "problem";

    /// Something that tooltally cannot do its job without.
    fn needed(check: impl ToString, result: Result<String, String>) -> Self {
        Self::new(check, result, Self::PROBLEM)
    }

    fn optional(check: impl ToString, result: Result<String, String>) -> Self {
        Self::new(check, result, "absent")
    }

    fn new(check: impl ToString, result: Result<String, String>, failed: &'static str) -> Self {
        let state = if result.is_ok() { "ok" } else { failed };
        Self { check: check.to_string(), state, detail: result.unwrap_or_else(|why| why) }
    }
}

pub async fn run(args: Args) -> Result<Answer> {
    let prober = Prober::new(probing::options()?);
    let (programs, sandboxes, npm, python) = tokio::join!(
        prober.installer().programs(),
        sandboxes(),
        prober.installer().npm().settings(),
        prober.installer().python_index().addresses()
    );
    let mut findings: Vec<_> = programs.into_iter().map(program).chain(sandboxes?).collect();
    findings.extend([
        Finding::needed("npm registry", host(npm.map(|settings| Some(settings.registry())))),
        Finding::optional("Python index", host(python.map(<[Url]>::last))),
        Finding::needed("cache", cache()),
        Finding::optional("GITHUB_TOKEN", token()),
        settings(&args.census),
    ]);
    if args.online {
        // Settings that do not read are a finding already, and might name other endpoints.
        if let Ok(settings) = Settings::read(&args.census.settings_file()) {
            findings.extend(
                online::check(&settings.unwrap_or_default()).await?.into_iter().map(service),
            );
        }
    }

    if args.json {
        findings.iter().try_for_each(output::json)?;
    } else {
        for Finding { check, state, detail } in &findings {
            output::line(format_args!(
                "{state:8} {check:19} {}",
                detail.replace('\n', &format!("\n{:29}", ""))
            ))?;
        }
    }
    Ok(findings.iter().all(|finding| finding.state != Finding::PROBLEM).into())
}

fn program(Program { name, found, pinned }: Program) -> Finding {
    let found = found.map(|(version, path)| format!("{version} at {}", path.display()));
    match (name, pinned) {
        (_, Some(pinned)) => Finding::optional(
            name,
            found.ok_or(format!("{pinned} is fetched into the cache when needed")),
        ),
        ("python3", _) => {
            Finding::optional(name, found.ok_or("install it to probe PyPI packages".into()))
        }
        _ => Finding::needed(name, found.ok_or("install Node to probe npm packages".into())),
    }
}

fn service(Check { name, result }: Check) -> Finding {
    let needs_token = result.as_ref().is_err_and(|error| error.problem == Problem::NeedsToken);
    let result = result.map_err(|error| match error.hint() {
        Some(hint) => format!("{error}; {hint}"),
        None => error.to_string(),
    });
    if needs_token { Finding::optional(name, result) } else { Finding::needed(name, result) }
}

async fn sandboxes() -> Result<Vec<Finding>> {
    let helper = probing::helper(probing::SANDBOX_HELPER)?;
    let mut results = Vec::new();
    for &kind in SandboxKind::NATIVE {
        results.push((kind, Sandbox::choose(&helper, Some(kind)).await));
    }
    let in_use = results.iter().find(|(_, result)| result.is_ok()).map(|(kind, _)| *kind);
    let describe = |(kind, result): (SandboxKind, Result<Sandbox, _>)| {
        let passed = format!(
            "passed its self-test{}",
            if in_use == Some(kind) { ", and is the default" } else { "" }
        );
        let why = |failure: tooltally_mcp_probe::sandbox::NoSandbox| {
            failure.0.into_iter().map(|(_, why)| why).collect()
        };
        let result = result.map(|_| passed).map_err(why);
        if in_use.is_some() {
            Finding::optional(kind, result)
        } else {
            Finding::needed(kind, result)
        }
    };
    Ok(results.into_iter().map(describe).collect())
}

/// The host alone, as the rest of an address can hold a token.
fn host(address: Result<Option<&Url>, RegistryError>) -> Result<String, String> {
    let address = address.map_err(|error| error.to_string())?;
    Ok(address.map(|url| url.origin().ascii_serialization()).unwrap_or_default())
}

fn cache() -> Result<String, String> {
    let folder = probing::cache_folder().map_err(|error| error.to_string())?;
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
    match tempfile::tempfile_in(existing) {
        Ok(_) => Ok(folder.display().to_string()),
        Err(error) => {
            Err(format!("{} cannot be written: {error}; set TOOLTALLY_CACHE", folder.display()))
        }
    }
}

fn token() -> Result<String, String> {
    let is_set = std::env::var_os("GITHUB_TOKEN").is_some_and(|token| !token.is_empty());
    is_set
        .then(|| "set".into())
        .ok_or("a census needs it for code search and most GitHub signals".into())
}

fn settings(census: &CensusDir) -> Finding {
    let file = census.settings_file();
    match Settings::read(&file) {
        Ok(Some(_)) => Finding::needed("settings", Ok(file.display().to_string())),
        Ok(None) => Finding::optional(
            "settings",
            Err(format!("no {}; `tooltally init` writes one", file.display())),
        ),
        Err(error) => Finding::needed("settings", Err(format!("{error:#}"))),
    }
}
