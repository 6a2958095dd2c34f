//! `tooltally completions` and `tooltally manual`, both made from the definition of the arguments.

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::{answer::Answer, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally completions bash > ~/.local/share/bash-completion/completions/tooltally
  tooltally completions fish > ~/.config/fish/completions/tooltally.fish")]
pub(crate) struct Completions {
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally manual | man -l -
  tooltally manual --out ~/.local/share/man/man1")]
pub(crate) struct Manual {
    /// Write a page for each command into this folder, instead of printing the main one
    #[arg(long, value_name = "DIR")]
    out: Option<std::path::PathBuf>,
}

pub(super) fn completions(args: Completions, mut cli: clap::Command) -> Result<Answer> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "tooltally", &mut script);
    output::prepared(script).map(|()| Answer::Yes)
}

pub(super) fn manual(Manual { out }: Manual, cli: clap::Command) -> Result<Answer> {
    match out {
        Some(folder) => {
            std::fs::create_dir_all(&folder)?;
            clap_mangen::generate_to(cli, folder)?;
        }
        None => {
            let mut page = Vec::new();
            Man::new(cli).render(&mut page)?;
            output::prepared(page)?;
        }
    }
    Ok(Answer::Yes)
}
