//! Reads tools from an npm package's source. Nothing is installed, written or run.
//!
//! The result is inference: a name in the list is declared in the code, which does not show that
//! the server starts or offers it. Parsing happens in a child process, because deeply nested code
//! can overflow a parser's stack. Your program can be that child:
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! use tooltally_mcp_probe::source::{SourceReader, parser_main};
//! use tooltally_mcp_probe::{Helper, registry::NpmRegistry};
//!
//! fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
//!     let args: Vec<String> = std::env::args().skip(1).collect();
//!     if args.first().is_some_and(|first| first == "parser") {
//!         return Ok(parser_main(&args[1..]));
//!     }
//!     let parser = Helper { program: std::env::current_exe()?, args: vec!["parser".into()] };
//!     let reader = SourceReader::new(NpmRegistry::configured("my-tool/1.0", None), parser);
//!     let id = "npm:@modelcontextprotocol/server-memory".parse()?;
//!     let list = tokio::runtime::Runtime::new()?.block_on(reader.read(&id, None))?;
//!     for tool in list.tools {
//!         println!("{} at {}:{}", tool.name, tool.file, tool.line);
//!     }
//!     Ok(ExitCode::SUCCESS)
//! }
//! ```

// In the child: `archive` unpacks, `package` picks the files that `lower` turns into `code`, and
// `find` asks `flow` which names reach a registration.
mod archive;
mod code;
mod error;
mod find;
mod flow;
mod lower;
mod package;
mod parser;
mod reader;
mod triage;
mod words;

use std::time::Duration;

pub use error::{SourceError, Unreadable};
pub use parser::{parser_main, serve_if_parser, this_program};
pub use reader::SourceReader;

/// The most that a tarball may unpack to.
pub const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// The most JavaScript, TypeScript and JSON that a package may hold.
pub const MAX_CODE_BYTES: u64 = 512 << 20;
/// The largest file that is parsed. A larger one is passed over.
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// The most entries that a tarball may have.
pub const MAX_ENTRIES: usize = 100_000;
/// The most tools that are listed.
pub const MAX_TOOLS: usize = 10_000;
/// The most processor time that the parser may use.
pub const MAX_PARSE_TIME: Duration = Duration::from_secs(60);

const MAX_PARSER_MEMORY: u64 = 4 << 30;
const MAX_NAME_BYTES: usize = 128;
