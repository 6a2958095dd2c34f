//! The entry point of the helper program.

use std::io::{self, Write};
use std::process::ExitCode;

use super::job::{Orders, Refusal};
use super::{enter, self_test, supervisor};

/// How the helper exits when it, and not the job, ended things. Its last line says why.
pub(super) const OWN_EXIT_STATUS: u8 = 125;
pub(super) const MESSAGE_PREFIX: &str = "tooltally sandbox: ";

const FIRST_ARGUMENT: &str = "sandbox-helper";

/// The running program as the helper. Its `main` must begin with [`serve_if_helper`].
pub fn this_program() -> std::io::Result<crate::Helper> {
    crate::Helper::this_program(FIRST_ARGUMENT)
}

/// Does the helper's job if this process was started as [`this_program`], and gives its exit status.
pub fn serve_if_helper() -> Option<ExitCode> {
    crate::Helper::arguments_after(FIRST_ARGUMENT).map(|args| helper_main(&args))
}

/// The whole of a helper's `main`. Call it before starting any thread, and exit with its result.
pub fn helper_main(args: &[String]) -> ExitCode {
    let orders = || Orders::receive().map_err(Refusal::setup);
    let status = match args {
        [role] if role == "supervise" => orders().and_then(|orders| supervisor::run(&orders)),
        [role] if role == "enter" => orders().and_then(|orders| Err(enter::run(&orders))),
        [role, bait] if role == "self-test" => self_test::try_escapes(bait),
        _ => Err(Refusal::setup("this program is started by the prober, not by hand")),
    };
    ExitCode::from(status.unwrap_or_else(|refusal| {
        let json = serde_json::to_string(&refusal).unwrap_or_default();
        // The reader may be gone, which is one of the reasons to be here.
        let _ = write!(io::stderr(), "\n{MESSAGE_PREFIX}{json}\n");
        OWN_EXIT_STATUS
    }))
}
