//! `uvx`, `uv tool run` and `pipx run`.

use super::flags::{Flags, among};
use super::{Launch, PackageLaunch, after};
use crate::{PackageId, Registry};

const VALUE_FLAGS: &str = "--from --spec -w --with --with-editable --with-requirements -p --python \
    -i --index --index-url --default-index --extra-index-url -f --find-links --index-strategy \
    --keyring-provider -c --constraints --constraint -b --build-constraints --overrides --env-file \
    --directory --project --cache-dir --config-file --color --prerelease --resolution \
    --exclude-newer --link-mode -P --upgrade-package --reinstall-package --refresh-package \
    --python-preference --python-platform --allow-insecure-host -C --config-setting \
    --no-build-package --no-binary-package --torch-backend --pip-args";

pub(super) fn read(launcher: &str, args: &[String]) -> Option<Launch> {
    let takes_value = among(VALUE_FLAGS);
    let args = match launcher {
        "uvx" => args,
        "uv" => after(Flags::read(args, &takes_value).rest, &["tool", "run"])?,
        "pipx" => after(args, &["run"])?,
        "python" | "python3" | "py" if after(args, &["-m"]).is_some() => {
            let (module, args) = args[1..].split_first()?;
            return matches!(module.as_str(), "uv" | "pipx").then(|| read(module, args))?;
        }
        _ => return None,
    };
    let flags = Flags::read(args, takes_value);
    let (first, args) = flags.rest.split_first()?;
    let mut package = match flags.values(&["--from", "--spec"]).last() {
        Some(spec) => PackageLaunch { program: Some(first.clone()), ..requirement(spec)? },
        None => requirement(first)?,
    };
    if package.program.as_deref().unwrap_or(package.id.name()) == "python" {
        return None;
    }
    package.args = args.to_vec();
    package.with = flags.values(&["-w", "--with"]).into_iter().map(str::to_owned).collect();
    package.own_registry =
        flags.has(&["-i", "--index", "--index-url", "--default-index", "--extra-index-url"]);
    Some(Launch::Package(package))
}

/// Reads `NAME[EXTRAS]`, then `@VERSION`, `==VERSION` or a range. Paths, archives and repositories
/// are not registry packages.
pub(crate) fn requirement(spec: &str) -> Option<PackageLaunch> {
    let is_file = [".py", ".whl", ".tar.gz", ".txt"].iter().any(|end| spec.ends_with(end));
    if is_file || spec.contains(['/', '\\', ':']) {
        return None;
    }
    let (name, rest) = spec.split_at(spec.find(|c| "[@=<>~!".contains(c)).unwrap_or(spec.len()));
    let (extras, rest) = match rest.strip_prefix('[') {
        Some(rest) => rest.split_once(']')?,
        None => ("", rest),
    };
    let rest = rest.trim();
    let exact =
        rest.strip_prefix('@').or_else(|| rest.strip_prefix("==").filter(|v| !v.contains('*')));
    let id = PackageId::new(Registry::Pypi, name.trim()).ok()?;
    let mut package = PackageLaunch::new(id, Some(exact.unwrap_or(rest).trim()));
    package.extras = extras.split([',', ' ']).filter(|e| !e.is_empty()).map(Into::into).collect();
    Some(package)
}
