//! `tooltally init`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::num::NonZeroU8;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tooltally_pipeline::settings;

use crate::{answer::Answer, flags::CensusDir, output};

const WORKFLOW: &str = include_str!("workflow.yml");
const STORE_SCRIPT: &str = include_str!("store.sh");
const IGNORED: &str =
    "# Written by tooltally. The store is private.\n/census.db*\n/public/\n/.public.*\n";

#[derive(clap::Args)]
#[command(after_help = "\
The workflow goes to .github/ in the Git repository that holds DIR, or else in this folder. A file
that exists is left as it is.

Examples:
  tooltally init
  tooltally init --dir census --workers 16
  tooltally init --no-workflow")]
pub(crate) struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// How many machines the workflow probes on
    #[arg(long, value_name = "N", default_value = "4")]
    workers: NonZeroU8,
    /// Write the settings only
    #[arg(long, conflicts_with = "workers")]
    no_workflow: bool,
}

pub(super) fn run(args: Args) -> Result<Answer> {
    args.dir.folder().create()?;
    // The settings will hold arguments and addresses, which may be secret.
    write_new(&args.dir.folder().settings_file(), settings::STARTER, 0o600)?;
    write_new(&args.dir.dir.join(".gitignore"), IGNORED, 0o666)?;
    if !args.no_workflow {
        let (dir, here) = (args.dir.dir.canonicalize()?, Path::new(".").canonicalize()?);
        let repository = dir.ancestors().find(|folder| folder.join(".git").exists());
        let root = repository.or(dir.starts_with(&here).then_some(&here)).unwrap_or(&dir);
        let github = root.strip_prefix(&here).unwrap_or(root).join(".github");
        let workflow = workflow(Path::new(".").join(dir.strip_prefix(root)?), args.workers)?;
        write_new(&github.join("workflows/tooltally.yml"), &workflow, 0o666)?;
        write_new(&github.join("tooltally-store.sh"), STORE_SCRIPT, 0o666)?;
    }
    Ok(Answer::Yes)
}

fn workflow(dir: PathBuf, workers: NonZeroU8) -> Result<String> {
    let shards: Vec<_> = (0..workers.get()).collect();
    let dir: PathBuf = dir.components().collect();
    Ok(WORKFLOW
        .replace("@SHARDS@", &format!("{shards:?}"))
        .replace("@DIR@", &serde_json::to_string(&dir)?))
}

fn write_new(path: &Path, text: &str, mode: u32) -> Result<()> {
    let name = path.display();
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("could not create {}", folder.display()))?;
    let file = File::options().write(true).create_new(true).mode(mode).open(path);
    match file.and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => output::line(format_args!("Wrote {name}")),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            output::line(format_args!("Kept {name}, which exists"))
        }
        Err(error) => Err(error).with_context(|| format!("could not write {name}")),
    }
}
