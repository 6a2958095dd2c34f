//! Confines foreign code: bubblewrap, Landlock with seccomp, or Seatbelt, behind one interface.
//!
//! Every start goes through a *helper*: a program of the caller's that passes its arguments to
//! [`helper_main`]. It supervises the job from outside the sandbox, and applies the last
//! restrictions from inside.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod enter;
mod helper;
mod job;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod proc_files;
mod process;
mod runtime_files;
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;
mod self_test;
mod supervisor;
mod system;
mod usage;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Helper;

pub use helper::{helper_main, serve_if_helper, this_program};
pub(crate) use job::{Job, Refusal};
pub(crate) use process::{Ended, Process};
pub(crate) use system::is_system;

/// A way of confining a process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SandboxKind {
    /// Linux namespaces, through the `bwrap` program.
    Bubblewrap,
    /// Linux's Landlock with a seccomp filter. It needs no program or privilege.
    Landlock,
    /// macOS's `sandbox-exec`.
    Seatbelt,
    /// No confinement at all.
    None,
}

impl SandboxKind {
    /// The sandboxes that this operating system may offer, best first.
    pub const NATIVE: &'static [Self] = if cfg!(target_os = "macos") {
        &[Self::Seatbelt]
    } else {
        &[Self::Bubblewrap, Self::Landlock]
    };
}

/// No sandbox passed its self-test. Each one tried is listed with what went wrong.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", .0.iter().map(|(kind, why)| format!("{kind}: {why}")).collect::<Vec<_>>().join("; "))]
pub struct NoSandbox(pub Vec<(SandboxKind, String)>);

/// A sandbox that has passed its self-test, or the explicit choice of none.
#[derive(Debug, Clone)]
pub struct Sandbox {
    kind: SandboxKind,
    helper: Helper,
    /// The program that builds the sandbox, for the kinds that have one.
    wrapper: Option<PathBuf>,
    /// Parts of the readable system that may hold secrets.
    secrets: Vec<PathBuf>,
}

impl Sandbox {
    /// Runs the self-test on `wanted`. With `None`, finds the best sandbox that passes it.
    pub async fn choose(helper: &Helper, wanted: Option<SandboxKind>) -> Result<Self, NoSandbox> {
        if wanted == Some(SandboxKind::None) {
            return Ok(Self::unconfined(helper));
        }
        let secrets = system::secrets();
        let mut failures = Vec::new();
        for &kind in if wanted.is_some() { wanted.as_slice() } else { SandboxKind::NATIVE } {
            match Self::test(helper, kind, &secrets).await {
                Ok(sandbox) => return Ok(sandbox),
                Err(why) => failures.push((kind, why)),
            }
        }
        Err(NoSandbox(failures))
    }

    /// Which kind this is.
    pub fn kind(&self) -> SandboxKind {
        self.kind
    }

    /// Supervision alone, for our own installers and for what the user trusts.
    pub(crate) fn unconfined(helper: &Helper) -> Self {
        Self { kind: SandboxKind::None, helper: helper.clone(), wrapper: None, secrets: Vec::new() }
    }

    async fn test(helper: &Helper, kind: SandboxKind, secrets: &[PathBuf]) -> Result<Self, String> {
        if !SandboxKind::NATIVE.contains(&kind) {
            return Err("not available on this operating system".into());
        }
        let wrapper = match kind {
            SandboxKind::Bubblewrap => {
                Some(crate::runtime::on_path("bwrap").ok_or("`bwrap` is not installed")?)
            }
            SandboxKind::Seatbelt => Some(seatbelt::PROGRAM.into()),
            SandboxKind::Landlock | SandboxKind::None => None,
        };
        let sandbox = Self { kind, helper: helper.clone(), wrapper, secrets: secrets.to_vec() };
        match self_test::find_leak(&sandbox).await {
            Ok(None) => Ok(sandbox),
            Ok(Some(leak)) => Err(leak),
            Err(error) => Err(format!("could not run the self-test: {error}")),
        }
    }
}
