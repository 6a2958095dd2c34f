//! `Debug` output of command lines, without their secrets.

use std::fmt::{Debug, Formatter, Result};

use super::{Command, Launch, PackageLaunch};
use crate::{Secrets, text::masks};

fn names(pairs: &[(String, String)]) -> Vec<&String> {
    pairs.iter().map(|(name, _)| name).collect()
}

impl Debug for Launch {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Package(package) => package.fmt(f),
            Self::Remote { url, headers, sse } => (f.debug_struct("Remote"))
                .field("url", &Secrets::mask_typed(url))
                .field("headers", &names(headers))
                .field("sse", sse)
                .finish(),
            Self::Image { name, version } => {
                f.debug_struct("Image").field("name", name).field("version", version).finish()
            }
            Self::Local { program, args } => (f.debug_struct("Local"))
                .field("program", &Secrets::mask_typed(program))
                .field("args", &masks(args))
                .finish(),
        }
    }
}

impl Debug for PackageLaunch {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        (f.debug_struct("PackageLaunch").field("id", &self.id))
            .field("version", &self.version)
            .field("program", &self.program)
            .field("args", &masks(&self.args))
            .finish_non_exhaustive()
    }
}

impl Debug for Command {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        (f.debug_struct("Command").field("launch", &self.launch))
            .field("variables", &names(&self.variables))
            .finish()
    }
}
