//! The prober, set up for this machine, and what commands probe with it.

mod flags;
mod reading;
mod subject;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use futures_util::{Stream, StreamExt, stream};
use tooltally_census::{Observation, utc_day};
use tooltally_mcp_probe::sandbox::helper_main;
use tooltally_mcp_probe::source::parser_main;
use tooltally_mcp_probe::{Helper, Prober, ProberOptions};

pub use self::flags::{Flags, Sandbox};
pub use self::reading::{is_not_for_probing, trouble, whole_list};
pub use self::subject::{Plan, Subject};

pub const SANDBOX_HELPER: &str = "sandbox-helper";
pub const SOURCE_PARSER: &str = "parse-source";

/// The default options on this machine.
pub fn options() -> Result<ProberOptions> {
    let mut options = ProberOptions::new(helper(SANDBOX_HELPER)?, cache_folder()?);
    options.fetch_tools = true;
    options.today = utc_day(crate::clock::now()?);
    Ok(options)
}

/// Probes the subjects side by side, showing progress. Each result has its subject's position.
pub fn probe_all(
    prober: &Prober,
    subjects: &[Subject],
) -> impl Stream<Item = (usize, Observation)> {
    let progress = crate::output::Progress::on_a_terminal("probing", subjects.len());
    let probe =
        async |(position, subject): (usize, &Subject)| (position, subject.probe(prober).await);
    let results = stream::iter(subjects.iter().enumerate()).map(probe);
    results.buffer_unordered(prober.requests_in_flight()).inspect(move |(at, seen)| {
        progress.step(format_args!("{} {}", subjects[*at].name(), seen.outcome()))
    })
}

/// This program, started with a hidden first argument.
pub fn helper(name: &str) -> Result<Helper> {
    let program = std::env::current_exe().and_then(|program| program.canonicalize());
    Ok(Helper {
        program: program.context("could not find our own program")?,
        args: vec![name.to_owned()],
    })
}

/// Does the job of the sandbox helper or the source parser, if this process was started as one.
pub fn serve_as_helper() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned());
    let main = match args.next()?.as_str() {
        SANDBOX_HELPER => helper_main,
        SOURCE_PARSER => parser_main,
        _ => return None,
    };
    Some(main(&args.collect::<Vec<_>>()))
}

pub fn cache_folder() -> Result<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let caches = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(usual)));
    let folder = variable("TOOLTALLY_CACHE").or_else(|| Some(caches()?.join("tooltally")));
    Ok(std::path::absolute(folder.context("there is no home folder; set TOOLTALLY_CACHE")?)?)
}
