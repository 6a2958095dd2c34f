//! The `tooltally` command: arguments, the order of stages, progress and tables.

mod answer;
mod changes;
mod commands;
mod flags;
mod hints;
mod machine;
mod output;
mod runtime;
mod stages;
mod summary;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tooltally_mcp_probe::{sandbox, source};

use crate::answer::Answer;

/// Tells which MCP servers and agent tools are used, which work, and what changed.
#[derive(Parser)]
#[command(name = "tooltally", version, max_term_width = 100)]
#[command(after_help = "Examples:
  tooltally probe                     Check the servers in this project's config files
  tooltally probe npm:@playwright/mcp
  tooltally run                       Publish a census in tally/public

Exit status: 0 done; 1 done, and the answer is no; 2 could not do the job.

Environment:
  TOOLTALLY_CACHE  Where installs are kept
  TOOLTALLY_NOW    A fixed clock for records, in RFC 3339
  GITHUB_TOKEN     For GitHub's signals
  NO_COLOR         Switches colour off")]
struct Cli {
    /// Print only results and errors
    #[arg(long, short, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Also print each step and the evidence
    #[arg(long, short, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    if let Some(status) = sandbox::serve_if_helper().or_else(source::serve_if_parser) {
        return status;
    }
    return_large_buffers_to_the_system();
    let cli = Cli::parse();
    output::set_verbosity(cli.quiet, cli.verbose);
    match cli.command.run(Cli::command) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(error) => output::failure(&error),
    }
}

/// Once a large buffer has been freed, glibc keeps later ones in its heap, where they leave holes.
/// With servers that send tens of megabytes, that doubles our memory. Fixed thresholds prevent it.
fn return_large_buffers_to_the_system() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the allocator has no safe interface for this")]
    // SAFETY: these calls only set two numbers, before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}
