//! `tooltally work`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use tooltally_census::plan::{OpenError, Plan, ResultsWriter, Shard};
use tooltally_core::text::counted;
use tooltally_pipeline::Worker;

use crate::summary::{Probed, Summary};
use crate::{answer::Answer, flags::Limits, output, stages};

#[derive(clap::Args)]
#[command(after_help = "\
A worker needs no store, settings or token. If it is killed, FILE holds what it had finished,
and the same command continues it.

Examples:
  tooltally work plan.json --shard 0/4 --out 0.jsonl
  tooltally work plan.json --shard 3/4 --out 3.jsonl --budget 5h")]
pub(crate) struct Args {
    /// A file from `tooltally plan`
    plan: PathBuf,
    /// This worker's part: I of N, counting from 0
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,
    /// Where to write the results, for `tooltally merge`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    limits: Limits,
    /// Print the summary as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<Answer> {
    let plan = Plan::load(&args.plan)
        .with_context(|| format!("could not read {}", args.plan.display()))?;
    let worker = Worker::new(&plan, args.limits.worker()?);
    let unwritable = || format!("could not write {}", args.out.display());
    let name = args.out.display();
    let (mut out, resumed) = match ResultsWriter::open(&args.out, &plan, args.shard) {
        Err(OpenError::Io(error)) => return Err(error).with_context(unwritable),
        Err(error @ OpenError::Foreign) => {
            bail!("{name} {error}; choose another --out, or remove it")
        }
        Err(error) => bail!("{name} {error}; choose another --out"),
        Ok(opened) => opened,
    };
    if resumed.replaced_another_plan {
        output::note(format_args!("replacing {name}, which held the results of another plan"));
    }
    if resumed.bad_lines > 0 {
        let lines = counted(resumed.bad_lines, "line");
        output::warning(format!("removed {lines} from {name} that held no result of this shard"));
    }
    let mut tally = resumed.done;
    if tally.total() > 0 {
        let done = counted(tally.total(), "server");
        output::note(format_args!("continuing {name}, with {done} done"));
    }

    let mut jobs = plan.shard(args.shard);
    jobs.retain(|job| !tally.contains(&job.id()));
    tally.expect(jobs.iter().copied());
    let probing = worker.probe(jobs, stages::progress(), |results| {
        results.iter().try_for_each(|(_, result)| {
            tally.add_result(result);
            out.write(result).with_context(unwritable)
        })
    });
    probing.await?;
    let summary = Summary { probed: Some(Probed::new(&tally, "server")), ..Summary::default() };
    summary.print(args.json)?;
    Ok(Answer::Yes)
}
