//! Compares the servers of the project in this folder with `tooltally.lock`, as `tooltally check` does.

use std::{error::Error, process::ExitCode};

use tooltally_audit::{Changes, LockFile, ProberOptions, Project, Selection};
use tooltally_audit::{default_cache, sandbox, text::one_line};

fn main() -> ExitCode {
    // Each server is supervised by a second copy of this program, which must start no threads.
    sandbox::serve_if_helper().unwrap_or_else(|| match check() {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            let causes = std::iter::successors(Some(&*error), |&error| error.source());
            causes.for_each(|cause| eprintln!("error: {}", one_line(&cause.to_string(), 400)));
            ExitCode::from(2)
        }
    })
}

#[tokio::main(flavor = "current_thread")]
async fn check() -> Result<bool, Box<dyn Error>> {
    let pins = LockFile::open("tooltally.lock".as_ref())?.ok_or("there is no lock file")?;
    let project = Project::read(Selection::default(), |_| {})?;
    let mut options =
        ProberOptions::new(sandbox::this_program()?, default_cache().ok_or("no home")?);
    options.fetch_tools = true;

    let report = project.check(&pins, options, false, |_| {}).await?;
    for server in &report.0 {
        println!("{}: {}", one_line(&server.name, 100), server.result);
        let changes = server.changes.iter().flat_map(Changes::lines).map(|line| line.text());
        for line in server.notes.iter().map(ToString::to_string).chain(changes) {
            println!("  {}", one_line(&line, 400));
        }
    }
    Ok(report.passed().ok_or("a pinned server could not be listed, or there is none")?)
}
