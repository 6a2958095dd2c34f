//! The child process. It is given a tarball on stdin, and answers in lines of JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
use tooltally_core::SourceList;

use super::package::Package;
use super::{MAX_PARSE_TIME, MAX_PARSER_MEMORY, Unreadable, archive, find};

/// Enough for code that is nested many thousands deep. Only what is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// The first argument. The rest are files to pass over.
pub(super) const ROLE: &str = "read";

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The file that is now being parsed, if any.
    Parsing(Option<String>),
    Done(Result<SourceList, Unreadable>),
}

const FIRST_ARGUMENT: &str = "parse-source";

/// The running program as the parser. Its `main` must begin with [`serve_if_parser`].
pub fn this_program() -> std::io::Result<crate::Helper> {
    crate::Helper::this_program(FIRST_ARGUMENT)
}

/// Does the parser's job if this process was started as [`this_program`], and gives its exit status.
pub fn serve_if_parser() -> Option<ExitCode> {
    crate::Helper::arguments_after(FIRST_ARGUMENT).map(|args| parser_main(&args))
}

/// The whole of a parser's `main`: call it with the arguments that follow those of the
/// [`Helper`](crate::Helper), and exit with its result.
pub fn parser_main(args: &[String]) -> ExitCode {
    let Some((_, crashing)) = args.split_first().filter(|(role, _)| *role == ROLE) else {
        return ExitCode::FAILURE;
    };
    let crashing = crashing.to_vec();
    // A crash leaves no core file, and a parser that outlives its parent does not run on.
    lower_limit(Resource::Core, 0);
    lower_limit(Resource::Cpu, MAX_PARSE_TIME.as_secs());
    lower_limit(Resource::Data, MAX_PARSER_MEMORY);

    let work = move || send(&Message::Done(read(&crashing)));
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map(|it| it.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        Ok(Err(_panic)) => std::process::abort(),
        _ => ExitCode::FAILURE,
    }
}

fn read(crashing: &[String]) -> Result<SourceList, Unreadable> {
    let mut contents = archive::unpack(io::stdin().lock())?;
    for path in crashing {
        contents.pass_over(path, "it is too deeply nested or too large to parse");
    }
    // A failed write can be ignored here, since the final message will then fail too.
    let mut watcher = |path: Option<&str>| _ = send(&Message::Parsing(path.map(str::to_owned)));
    Ok(find::tools(Package::load(&contents, &mut watcher)))
}

fn send(message: &Message) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(message)?)
}

fn lower_limit(resource: Resource, limit: u64) {
    let Rlimit { current, maximum } = getrlimit(resource);
    // Not every system has every limit, and the parent keeps its own deadline.
    let _ =
        setrlimit(resource, Rlimit { current: Some(limit.min(current.unwrap_or(limit))), maximum });
}
