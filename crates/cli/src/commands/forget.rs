//! `tooltally forget`.

use anyhow::Result;
use jiff::civil::Date;
use tooltally_core::text::counted;

use crate::{answer::Answer, flags::CensusDir, output};

#[derive(clap::Args)]
#[command(after_help = "\
Undoes what a run with a wrong clock recorded. The store is first copied to a file beside it, and
the next run or publish takes the removed versions out of DIR/public.

Examples:
  tooltally forget --after 2027-01-04")]
pub(crate) struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// The last UTC day to keep, as YYYY-MM-DD
    #[arg(long, value_name = "DATE")]
    after: Date,
    /// Print the result as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { dir, after, json }: Args) -> Result<Answer> {
    let dir = dir.folder();
    let store = dir.existing_store()?;
    let (mut backup, mut nights, mut versions) = (None, 0, 0);
    if store.latest_day()? > Some(after) {
        let file = dir.new_backup_file();
        store.back_up(&file)?;
        let forgotten = store.forget_after(after)?;
        (backup, nights, versions) =
            (Some(file.display().to_string()), forgotten.nights, forgotten.versions);
    }
    match backup {
        _ if json => output::json(&serde_json::json!({
            "after": after, "nights": nights, "versions": versions, "backup": backup,
        })),
        Some(backup) => output::line(format_args!(
            "Removed all that is dated after {after}, with {} and {}. The store as it was is in {backup}",
            counted(nights, "night"),
            counted(versions, "version"),
        )),
        None => output::line(format_args!("Nothing in the store is dated after {after}")),
    }?;
    Ok(Answer::Yes)
}
