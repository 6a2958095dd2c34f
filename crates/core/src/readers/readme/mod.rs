//! What a README says about starting a server.
//!
//! Config blocks, shell commands, tables and prose are all read. The examples in READMEs are often
//! fragments or not valid in their language, so they are scanned, not parsed.

mod arguments;
mod commands;
mod config_blocks;
mod document;
mod variables;

use self::document::Document;
use crate::launch::{Launch, flags::among, program_name};
use crate::{PackageId, Setup};

const MAX_PACKAGES: usize = 20;
const MAX_ARGUMENT_LISTS: usize = 8;

/// Packages that READMEs run in order to install, inspect or host a server.
const UTILITIES: &str = "@modelcontextprotocol/inspector @modelcontextprotocol/sdk @smithery/cli \
    @michaellatman/mcp-get @mcpjam/inspector @wong2/mcp-cli @anthropic-ai/claude-code \
    @anthropic-ai/mcpb @anthropic-ai/dxt install-mcp add-mcp supergateway mcp-proxy mcpo mcp \
    fastmcp uv pip pipx poetry npm pnpm yarn typescript eslint prettier jest vitest pytest ruff \
    black mypy pre-commit wrangler playwright build twine";

/// A way of starting something, or only of setting variables.
struct Example {
    origin: Origin,
    launch: Option<Launch>,
    variables: Vec<(String, String)>,
}

/// Where an example was found, most trustworthy first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// An entry for a client's config file.
    Config,
    /// A shell command.
    Command,
    /// A command that installs a package without starting it.
    Install,
}

/// The variables and argument lists that a README documents for a package.
///
/// Argument lists that would make it serve HTTP lose those flags. A sample value becomes `<name>`,
/// and a sample path `<directory>` or `<file.EXTENSION>`. The first list is empty when the package
/// is usually started with none but others are documented too. Only the first MiB is read.
///
/// ```
/// # use tooltally_core::readers::readme;
/// let text = "Run `npx -y tides serve /path/to/ports.db`. Set `TIDES_KEY` (required) first.";
/// let setup = readme::setup(text, &"npm:tides".parse()?);
/// assert_eq!(setup.arguments, [["serve", "<file.db>"]]);
/// assert_eq!(setup.variables[0].name, "TIDES_KEY");
/// assert!(setup.variables[0].required);
/// # Ok::<(), tooltally_core::IdError>(())
/// ```
pub fn setup(readme: &str, package: &PackageId) -> Setup {
    let Document { mut examples, mentions } = Document::read(readme);
    examples.retain(|example| match &example.launch {
        Some(Launch::Package(other)) => other.id == *package,
        Some(Launch::Remote { .. }) => false,
        _ => true,
    });
    let starts: Vec<(&Example, &[String])> = (examples.iter())
        .filter_map(|example| Some((example, arguments_for(package, example)?)))
        .collect();
    let mut arguments = arguments::ranked(&starts);
    arguments.truncate(MAX_ARGUMENT_LISTS);
    let configs: Vec<_> =
        starts.iter().map(|(example, _)| *example).filter(|e| e.origin == Origin::Config).collect();
    Setup { variables: variables::collect(&configs, &examples, &mentions), arguments }
}

/// The packages that a README's commands and config blocks start or install, likeliest first.
///
/// Any README can name any package, so check that the package names the repository in return.
///
/// ```
/// # use tooltally_core::readers::readme;
/// let text = "```sh\nnpx @modelcontextprotocol/inspector uvx Tide_Tables\n```";
/// assert_eq!(readme::packages(text), ["pypi:tide-tables".parse()?]);
/// # Ok::<(), tooltally_core::IdError>(())
/// ```
pub fn packages(readme: &str) -> Vec<PackageId> {
    let mut examples = Document::read(readme).examples;
    examples.sort_by_key(|example| example.origin);
    let mut packages = Vec::new();
    for example in examples {
        if let Some(Launch::Package(package)) = example.launch
            && !among(UTILITIES)(package.id.name())
            && !packages.contains(&package.id)
            && packages.len() < MAX_PACKAGES
        {
            packages.push(package.id);
        }
    }
    packages
}

/// The arguments that an example gives the package, whether through a launcher, its installed
/// program or a checkout of its source.
fn arguments_for<'a>(package: &PackageId, example: &'a Example) -> Option<&'a [String]> {
    let (program, args) = match example.launch.as_ref()? {
        Launch::Package(launch) if example.origin != Origin::Install => return Some(&launch.args),
        Launch::Local { program, args } => (program_name(program), args),
        _ => return None,
    };
    let bare_name = package.name().rsplit('/').next()?;
    let is_ours = |word: &str| program_name(word).replace('_', "-") == bare_name;
    if is_ours(&program) {
        return Some(args);
    }
    let is_entry_point = |word: &str| {
        let file = program_name(word);
        let stem = [".js", ".mjs", ".cjs", ".ts", ".py"].iter().find_map(|e| file.strip_suffix(e));
        stem.is_some_and(|stem| example.origin == Origin::Config || is_ours(stem))
    };
    let is_module = |word: &str| word.split('.').next().is_some_and(is_ours);
    let at = match program.as_str() {
        "node" | "bun" | "python" | "python3" => {
            args.iter().position(|word| is_entry_point(word) || is_module(word))?
        }
        "uv" => {
            let run = args.iter().position(|word| word == "run")?;
            let names_it =
                |word: &String| is_entry_point(word) || (is_ours(word) && !word.contains('/'));
            run + args[run..].iter().position(names_it)?
        }
        _ => return None,
    };
    Some(&args[at + 1..])
}
