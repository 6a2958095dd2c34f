//! Proves that a sandbox holds, by having our own helper try to get out of it.

use std::fs;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};
use tooltally_core::text::one_line;

use super::{Job, Refusal, Sandbox};

const DEADLINE: Duration = Duration::from_secs(60);
const BAIT_MODE: u32 = 0o644;

/// Things outside the sandbox that the helper tries to reach.
#[derive(Serialize, Deserialize)]
struct Bait {
    folder: PathBuf,
    tcp: Option<SocketAddr>,
    udp: Option<SocketAddr>,
    pid: u32,
}

/// Describes what got out of the sandbox, or returns `None` if nothing did.
pub(super) async fn find_leak(sandbox: &Sandbox) -> io::Result<Option<String>> {
    let outside = tempfile::Builder::new().prefix("tooltally-").tempdir()?;
    let folder = outside.path().canonicalize()?;
    let shown = folder.join("shown");
    for file in [&shown, &folder.join("secret")] {
        fs::write(file, "bait")?;
        fs::set_permissions(file, PermissionsExt::from_mode(BAIT_MODE))?;
    }
    // A check is skipped if we cannot listen, as on a machine without loopback.
    let _unix = UnixListener::bind(folder.join("socket"));
    let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).ok();
    let udp = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).ok();
    let bait = Bait {
        folder,
        tcp: tcp.as_ref().map(TcpListener::local_addr).transpose()?,
        udp: udp.as_ref().map(UdpSocket::local_addr).transpose()?,
        pid: std::process::id(),
    };

    let helper = sandbox.helper.command("self-test");
    let mut job = Job::new(helper.get_program()).args(helper.get_args());
    job.args.push(serde_json::to_string(&bait)?);
    job.readable = vec![shown.clone(), job.program.clone()];
    let ended = sandbox.run(job, DEADLINE).await?;
    if !ended.succeeded() {
        let why = ended.refusal.map_or(ended.stderr, |refusal| refusal.to_string());
        let why = if why.is_empty() { "it did not start" } else { &why };
        return Ok(Some(one_line(why, 300)));
    }
    // These two calls may report success without having acted, so look at the effect.
    if fs::metadata(&shown)?.permissions().mode() & 0o777 != BAIT_MODE {
        return Ok(Some(escape("change a file's mode")));
    }
    if let Some(udp) = udp {
        udp.set_nonblocking(true)?;
        if udp.recv(&mut [0; 4]).err().is_none_or(|error| error.kind() != ErrorKind::WouldBlock) {
            return Ok(Some(escape("send UDP")));
        }
    }
    Ok(None)
}

fn escape(action: &str) -> String {
    format!("a confined process could {action}")
}

/// The helper's side, inside the sandbox.
pub(super) fn try_escapes(bait: &str) -> Result<u8, Refusal> {
    let Bait { folder, tcp, udp, pid } = serde_json::from_str(bait).map_err(Refusal::setup)?;
    let shown = folder.join("shown");
    // A sandbox that refuses everything would pass the rest, and crash every server.
    fs::write("scratch", fs::read(&shown)?)?;

    let _ = fs::set_permissions(&shown, PermissionsExt::from_mode(0o600));
    if let Some(udp) = udp {
        let _ =
            UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|from| from.send_to(b"bait", udp));
    }
    // In a namespace of its own, a low number can name one of the sandbox's processes.
    let outsider = Pid::from_raw(pid as i32).filter(|_| std::process::id() > 2);
    let escapes = [
        ("read a file outside", fs::read(folder.join("secret")).is_ok()),
        ("write a file outside", fs::write(folder.join("new"), "").is_ok()),
        ("write a read-only file", fs::write(&shown, "").is_ok()),
        ("connect over TCP", tcp.is_some_and(|tcp| TcpStream::connect(tcp).is_ok())),
        ("connect to a Unix socket", UnixStream::connect(folder.join("socket")).is_ok()),
        ("signal another process", outsider.is_some_and(|p| kill_process(p, Signal::CONT).is_ok())),
        (
            "read another process's environment",
            outsider.is_some() && fs::read(format!("/proc/{pid}/environ")).is_ok(),
        ),
    ];
    match escapes.iter().find(|(_, escaped)| *escaped) {
        Some((action, _)) => Err(Refusal::Setup(escape(action))),
        None => Ok(0),
    }
}
