//! A program on this library, for tests that need a process and an environment of their own.
//!
//! `probe [FLAG]… TARGET…`, `probe [FLAG]… -- COMMAND…` and `source TARGET…` each print a line of
//! JSON for each result.

use std::{env, error::Error, process::ExitCode, time::Duration};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tooltally_mcp_probe::launch::{LocalCommand, Start};
use tooltally_mcp_probe::sandbox::{self, SandboxKind};
use tooltally_mcp_probe::source::{self, SourceReader};
use tooltally_mcp_probe::{Prober, ProberOptions, Request, Target};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<ExitCode> {
    let status = sandbox::serve_if_helper().or_else(source::serve_if_parser);
    status.map_or_else(|| run().map(|()| ExitCode::SUCCESS), Ok)
}

#[tokio::main(flavor = "current_thread")]
async fn run() -> Result {
    let reads_source = env::args().nth(1).is_some_and(|command| command == "source");
    let (prober, requests) = read_arguments(env::args().skip(2))?;
    let reader = SourceReader::new(prober.installer().npm().clone(), source::this_program()?);
    let result = async |request: &Request| match request {
        Request::Package { id, version, .. } if reads_source => {
            match reader.read(id, version.as_deref()).await {
                Ok(list) => json!(list),
                Err(error) => json!({
                    "error": error.to_string(), "is_the_packages_fault": error.is_the_packages_fault(),
                }),
            }
        }
        _ => json!(prober.probe(request).await),
    };
    let results: Vec<Value> = join_all(requests.iter().map(result)).await;
    results.iter().for_each(|line| println!("{line}"));
    Ok(())
}

fn read_arguments(mut args: impl Iterator<Item = String>) -> Result<(Prober, Vec<Request>)> {
    let cache = env::var("TOOLTALLY_CACHE")?.into();
    let mut options = ProberOptions::new(sandbox::this_program()?, cache);
    // Time enough for a busy machine.
    (options.settings.timeout, options.fetch_tools) = (Duration::from_secs(120), true);
    let mut requests = Vec::new();
    while let Some(arg) = args.next() {
        let mut value = || args.next().ok_or("a value is missing");
        match arg.as_str() {
            "--json" => {}
            "--network" => options.settings.network = true,
            "--timeout" => options.settings.timeout = Duration::from_secs(value()?.parse()?),
            "--today" => options.today = value()?.parse()?,
            "--sandbox" => {
                options.sandbox = match value()?.as_str() {
                    "bubblewrap" => Some(SandboxKind::Bubblewrap),
                    "landlock" => Some(SandboxKind::Landlock),
                    "none" => Some(SandboxKind::None),
                    _ => None,
                }
            }
            "--" => {
                let (program, folder) = (value()?, env::current_dir()?);
                let command = LocalCommand { program, project: folder.clone(), folder };
                let start = Start { args: args.by_ref().collect(), ..Start::default() };
                requests.push(Request::Command { command, start: start.into() });
            }
            target => requests.push(target.parse::<Target>()?.into()),
        }
    }
    Ok((Prober::new(options), requests))
}
