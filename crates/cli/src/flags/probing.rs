//! The flags of every command that probes on the spot.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use tooltally_mcp_probe::{ProbeSettings, ProberOptions, Revision, sandbox::SandboxKind};

static DEFAULT_SECONDS: LazyLock<String> =
    LazyLock::new(|| ProbeSettings::DEFAULT_TIMEOUT.as_secs().to_string());

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Sandbox {
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
    Seatbelt,
    None,
}

impl Sandbox {
    pub(super) fn kind(self) -> Option<SandboxKind> {
        match self {
            Self::Auto => None,
            Self::Bubblewrap => Some(SandboxKind::Bubblewrap),
            Self::Landlock => Some(SandboxKind::Landlock),
            Self::Seatbelt => Some(SandboxKind::Seatbelt),
            Self::None => Some(SandboxKind::None),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Probing")]
pub(crate) struct Probing {
    /// How many servers to probe at once [default: one a processor, or 64 addresses]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time allowed for a handshake; installs have their own limit
    #[arg(long, value_name = "SECONDS", default_value = DEFAULT_SECONDS.as_str(), value_parser = seconds)]
    timeout: Duration,
    /// The only protocol revision to ask for, such as 2025-06-18
    #[arg(long, value_name = "REVISION")]
    protocol: Option<Revision>,
    /// How to confine servers; `none` runs strangers' code with your rights
    #[arg(long, value_enum, default_value_t)]
    sandbox: Sandbox,
    /// Let servers read this file or folder
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Let started servers reach the network
    #[arg(long)]
    network: bool,
}

impl Probing {
    pub(crate) fn options(&self) -> Result<ProberOptions> {
        let mut options = crate::machine::prober_options()?;
        options.settings.timeout = self.timeout;
        options.settings.jobs = self.jobs;
        options.settings.network = self.network;
        options.protocol = self.protocol;
        options.sandbox = self.sandbox.kind();
        options.remotes_at_once = self.jobs.unwrap_or(options.remotes_at_once);
        for path in &self.allow_read {
            let real =
                path.canonicalize().with_context(|| format!("--allow-read {}", path.display()))?;
            options.allow_read.extend([std::path::absolute(path)?, real]);
        }
        options.allow_read.retain(|path| !path.iter().any(|part| part == ".."));
        Ok(options)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.trim_end_matches('s').parse().ok().and_then(|s| Duration::try_from_secs_f64(s).ok());
    seconds.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above zero")
}
