//! `tooltally source`

use anyhow::{Result, bail, ensure};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use tooltally_census::{PackageId, Registry, ServerId, SourceList, SourceTool, Target};
use tooltally_core::text::{counted, one_line};
use tooltally_mcp_probe::Prober;
use tooltally_mcp_probe::source::{SourceError, SourceReader};

use crate::{answer::Answer, machine, output, runtime::block_on_this_thread};

const DOWNLOADS_AT_ONCE: usize = 8;
const MAX_WARNING_CHARS: usize = 400;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally source npm:@modelcontextprotocol/server-memory
  tooltally source npm:one-server@1.2.0 npm:another --json

Exits with 1 if a package is missing or unreadable, and with 2 if the registry failed.")]
pub(crate) struct Args {
    /// npm:NAME[@VERSION]
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    server: ServerId,
    version: Option<&'a str>,
    tools: Option<&'a [SourceTool]>,
    incomplete: bool,
    warnings: &'a [String],
    error: Option<String>,
}

pub(super) fn run(args: Args) -> Result<Answer> {
    // Not parsed by clap, because clap's error would quote a mistyped URL with its secrets.
    let targets =
        args.targets.iter().map(|text| text.parse()).collect::<Result<Vec<Target>, _>>()?;
    let packages = targets.iter().map(|target| match target {
        Target::Package { id, version } if id.registry() == Registry::Npm => {
            Ok((id, version.as_deref()))
        }
        _ => bail!(
            "only npm packages can be read from source; try `tooltally probe {}`",
            target.id()
        ),
    });
    let packages = packages.collect::<Result<Vec<_>>>()?;
    let npm = Prober::new(machine::prober_options()?).installer().npm().clone();
    let reader = SourceReader::new(npm, machine::source_parser()?);
    block_on_this_thread(read_all(&reader, packages, args.json))
}

async fn read_all(
    reader: &SourceReader,
    packages: Vec<(&PackageId, Option<&str>)>,
    json: bool,
) -> Result<Answer> {
    let total = packages.len();
    let mut results = stream::iter(packages)
        .map(async |(id, version)| (id, reader.read(id, version).await))
        .buffered(DOWNLOADS_AT_ONCE);
    let (mut all_read, mut not_tried) = (true, 0);
    while let Some((id, result)) = results.next().await {
        match &result {
            _ if json => output::json(&Line::new(id, &result))?,
            Ok(list) => print(id, list)?,
            Err(error) => output::line(format_args!("{id} was not read: {error}\n"))?,
        }
        all_read &= result.is_ok();
        not_tried += usize::from(result.is_err_and(|error| !error.is_the_packages_fault()));
    }
    ensure!(
        not_tried == 0,
        "could not get to read {not_tried} of {total}; the cause is printed with each"
    );
    Ok(all_read.into())
}

impl<'a> Line<'a> {
    fn new(id: &PackageId, result: &'a Result<SourceList, SourceError>) -> Self {
        let list = result.as_ref().ok();
        let version = match result {
            Ok(SourceList { version, .. }) | Err(SourceError::Unreadable { version, .. }) => {
                Some(version.as_str())
            }
            Err(_) => None,
        };
        Self {
            server: id.into(),
            version,
            tools: list.map(|list| &list.tools[..]),
            incomplete: list.is_none_or(|list| list.incomplete),
            warnings: list.map_or(&[], |list| &list.warnings),
            error: result.as_ref().err().map(ToString::to_string),
        }
    }
}

fn print(id: &PackageId, list: &SourceList) -> Result<()> {
    let count = list.tools.len();
    let tools = counted(count, "tool");
    output::line(format_args!("{id}@{}: {tools}, from source", list.version))?;
    if count > 0 {
        let row = |tool: &SourceTool| {
            let place = format!("{}:{}", tool.file, tool.line);
            vec![tool.name.clone(), place, tool.description.clone().unwrap_or_default()]
        };
        output::table(&["TOOL", "DECLARED AT", "DESCRIPTION"], list.tools.iter().map(row))?;
    }
    for warning in &list.warnings {
        output::line(format_args!("Incomplete: {}", one_line(warning, MAX_WARNING_CHARS)))?;
    }
    output::line("")
}
