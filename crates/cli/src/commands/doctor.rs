//! `tooltally doctor`

use anyhow::Result;
use serde::Serialize;
use tooltally_mcp_probe::install::Program;
use tooltally_mcp_probe::registry::RegistryError;
use tooltally_mcp_probe::sandbox::{Sandbox, SandboxKind};
use tooltally_mcp_probe::{Helper, Prober};
use tooltally_pipeline::Settings;
use tooltally_signals::Problem;
use tooltally_signals::online::{self, Check};
use url::Url;

use crate::{answer::Answer, flags::CensusDir, machine, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally doctor
  tooltally doctor --online

Exits with 1 when it finds a problem.")]
pub(crate) struct Args {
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
struct Row {
    check: String,
    state: &'static str,
    detail: String,
}

impl Row {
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

pub(super) async fn run(args: Args) -> Result<Answer> {
    let options = machine::prober_options()?;
    let helper = options.helper.clone();
    let prober = Prober::new(options);
    let (programs, sandboxes, npm, python) = tokio::join!(
        prober.installer().programs(),
        sandboxes(&helper),
        prober.installer().npm().settings(),
        prober.installer().python_index().addresses()
    );
    let mut rows: Vec<_> = programs.into_iter().map(program).chain(sandboxes).collect();
    rows.extend([
        Row::needed("npm registry", host(npm.map(|settings| Some(settings.registry())))),
        Row::optional("Python index", host(python.map(<[Url]>::last))),
        Row::needed("cache", cache()),
        Row::optional("GITHUB_TOKEN", token()),
        settings(&args.census),
    ]);
    if args.online {
        // Skip this if the settings are invalid, since they may name other endpoints.
        if let Ok(settings) = Settings::read(&args.census.folder().settings_file()) {
            let services = machine::services(&settings.unwrap_or_default())?;
            rows.extend(online::check(services, machine::now()?).await.into_iter().map(service));
        }
    }

    if args.json {
        rows.iter().try_for_each(output::json)?;
    } else {
        for Row { check, state, detail } in &rows {
            let detail = detail.replace('\n', &format!("\n{:29}", ""));
            output::line(format_args!("{state:8} {check:19} {detail}"))?;
        }
    }
    Ok(rows.iter().all(|row| row.state != Row::PROBLEM).into())
}

fn program(Program { name, found, pinned }: Program) -> Row {
    let found = found.map(|(version, path)| format!("{version} at {}", path.display()));
    match (name, pinned) {
        (_, Some(pinned)) => {
            let why = format!("{pinned} is fetched into the cache when needed");
            Row::optional(name, found.ok_or(why))
        }
        ("python3", _) => {
            Row::optional(name, found.ok_or("install it to probe PyPI packages".into()))
        }
        _ => Row::needed(name, found.ok_or("install Node to probe npm packages".into())),
    }
}

fn service(Check { name, result }: Check) -> Row {
    let needs_token = result.as_ref().is_err_and(|error| error.problem == Problem::NeedsToken);
    let result = result.map_err(|error| match error.problem {
        Problem::Unreachable(_) => format!("{error}; check the network and any proxy"),
        Problem::NeedsToken => format!("{error}; set GITHUB_TOKEN; it needs no permissions"),
        Problem::RateLimited { .. } => format!("{error}; try again later"),
        Problem::NoAddress => format!("{error}; install npm and uv, or name it under [endpoints]"),
        _ => error.to_string(),
    });
    if needs_token { Row::optional(name, result) } else { Row::needed(name, result) }
}

async fn sandboxes(helper: &Helper) -> Vec<Row> {
    let mut results = Vec::new();
    for &kind in SandboxKind::NATIVE {
        let result = Sandbox::choose(helper, Some(kind)).await;
        results.push((kind, result.map_err(|no| no.0.into_iter().map(|(_, why)| why).collect())));
    }
    let in_use = results.iter().find(|(_, result)| result.is_ok()).map(|(kind, _)| *kind);
    let describe = |(kind, result): (SandboxKind, Result<Sandbox, String>)| {
        let default = if in_use == Some(kind) { ", and is the default" } else { "" };
        let result = result.map(|_| format!("passed its self-test{default}"));
        if in_use.is_some() { Row::optional(kind, result) } else { Row::needed(kind, result) }
    };
    results.into_iter().map(describe).collect()
}

/// The host alone, as the rest of an address can hold a token.
fn host(address: Result<Option<&Url>, RegistryError>) -> Result<String, String> {
    let address = address.map_err(|error| error.to_string())?;
    Ok(address.map(|url| url.origin().ascii_serialization()).unwrap_or_default())
}

fn cache() -> Result<String, String> {
    let folder = machine::cache_folder().map_err(|error| error.to_string())?;
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
    let name = folder.display().to_string();
    let unwritable = |error| format!("{name} cannot be written: {error}; set TOOLTALLY_CACHE");
    tempfile::tempfile_in(existing).map_err(unwritable)?;
    Ok(name)
}

fn token() -> Result<String, String> {
    let is_set = std::env::var_os("GITHUB_TOKEN").is_some_and(|token| !token.is_empty());
    let why = "a census needs it for code search and most GitHub signals";
    if is_set { Ok("set".into()) } else { Err(why.into()) }
}

fn settings(census: &CensusDir) -> Row {
    let file = census.folder().settings_file();
    match Settings::read(&file) {
        Ok(Some(_)) => Row::needed("settings", Ok(file.display().to_string())),
        Ok(None) => {
            let why = format!("no {}; `tooltally init` writes one", file.display());
            Row::optional("settings", Err(why))
        }
        Err(error) => Row::needed("settings", Err(format!("{:#}", anyhow::Error::from(error)))),
    }
}
