//! `tooltally verify`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use serde::Serialize;
use tooltally_census::text::{counted, one_line};
use tooltally_census::verify::{Verdict, verify};

use crate::{answer::Answer, output};

const MAX_PROBLEM_CHARS: usize = 400;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 and names each file if anything is wrong.

Examples:
  tooltally verify tally/public/data
  tooltally verify --json downloaded/data")]
pub(crate) struct Args {
    /// The folder that holds manifest.json
    data_dir: PathBuf,
    /// Print the verdict as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { data_dir, json }: Args) -> Result<Answer> {
    let unreadable = || format!("could not open the folder {}", data_dir.display());
    data_dir.read_dir().with_context(unreadable)?;
    // People also give the site's folder, or the census's.
    let nearby = [data_dir.clone(), data_dir.join("data"), data_dir.join("public/data")];
    let dir = nearby.iter().find(|dir| dir.join("manifest.json").exists()).unwrap_or(&data_dir);
    let verdict = verify(dir);
    if json {
        #[derive(Serialize)]
        struct Row<'a> {
            passed: bool,
            #[serde(flatten)]
            verdict: &'a Verdict,
        }
        output::json(&Row { passed: verdict.passed(), verdict: &verdict })?;
    } else {
        print(&verdict)?;
    }
    Ok(verdict.passed().into())
}

fn print(verdict: &Verdict) -> Result<()> {
    let Verdict {
        version, files, bytes, rows, scores_recomputed, problems, problems_left_out, ..
    } = verdict;
    for problem in problems {
        output::line(one_line(&problem.to_string(), MAX_PROBLEM_CHARS))?;
    }
    output::line(match (problems.len() + problems_left_out, version) {
        (0, Some(version)) => format!(
            "Verified {version}: {files} files, {}, {rows} rows, {scores_recomputed} scores recomputed",
            ByteSize(*bytes).display().si()
        ),
        (count, _) => format!("Not verified: {}", counted(count, "problem")),
    })
}
