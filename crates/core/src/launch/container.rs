//! `docker run` and its relatives.

use super::flags::{Flags, among};
use super::{Launch, after};

/// Nearly all of `run`'s hundred flags take a value, so the switches are listed instead.
const SWITCHES: &str = "--rm --init --interactive --tty --detach --privileged --read-only --quiet \
    --publish-all --no-healthcheck --oom-kill-disable --sig-proxy --disable-content-trust \
    --use-api-socket --replace --rmi --env-host --no-hosts";

pub(super) fn read(launcher: &str, args: &[String]) -> Option<Launch> {
    if !matches!(launcher, "docker" | "podman" | "nerdctl" | "finch") {
        return None;
    }
    let args = Flags::read(args, among("-c --context -H --host --config -l --log-level")).rest;
    let args = after(args, &["run"]).or_else(|| after(args, &["container", "run"]))?;
    let image = Flags::read(args, takes_value).rest.first()?;
    let (image, digest) = image.split_once('@').map_or((&**image, None), |(i, d)| (i, Some(d)));
    // A colon before the last slash belongs to a registry's port.
    let (name, tag) = match image.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
        _ => (image, None),
    };
    Some(Launch::Image { name: name.to_owned(), version: digest.or(tag).map(str::to_owned) })
}

fn takes_value(flag: &str) -> bool {
    if flag.starts_with("--") {
        return !among(SWITCHES)(flag);
    }
    // Short flags join up: `-it` takes nothing, `-ie` takes a value, and `-eNAME` has its own.
    flag[1..].trim_start_matches(['i', 't', 'd', 'q', 'P']).len() == 1
}
