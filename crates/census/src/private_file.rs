//! Files that hold the operator's arguments and addresses, and so are for their owner alone.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// Options for writing, with which a new file can be read by its owner only.
pub(crate) fn options() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Takes permission bits away from a file that exists. Another user's file is left as it is.
pub(crate) fn restrict(path: &Path, bits: u32) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = path.metadata()?.permissions().mode();
        if mode & bits != 0 {
            let _ = std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !bits));
        }
    }
    Ok(())
}
