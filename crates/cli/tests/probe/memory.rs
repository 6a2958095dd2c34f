//! All probes share one allowance of memory.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use tooltally_test_support::{Project, eventually, npm_registry::tool, remotes};

const ENDLESS: usize = 40;

/// Answers every request with a body that never ends.
fn ramble(mut socket: TcpStream) -> std::io::Result<()> {
    let _request = socket.read(&mut [0; 4096])?;
    socket.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n[\"")?;
    loop {
        socket.write_all(&[b'x'; 1 << 16])?;
    }
}

fn peak_kilobytes(pid: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.trim().trim_end_matches(" kB").parse().ok()
}

#[test]
fn endless_bodies_are_not_all_held_at_once_and_cost_no_other_server_its_list() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|socket| drop(thread::spawn(|| ramble(socket))));
    });
    let description = "High water. ".repeat(900);
    let tools: Vec<_> = (0..1000).map(|n| tool(&format!("t{n}"), &description)).collect();
    let honest = remotes::start(move |_| Ok(tools.clone()));

    let project = Project::new();
    let mut urls: Vec<_> = (0..ENDLESS).map(|n| format!("http://{address}/{n}")).collect();
    urls.insert(ENDLESS / 2, honest.uri());
    project.write("list.txt", urls.join("\n"));
    let mut probe = project.command(&["probe", "--json", "--timeout", "300", "--from", "list.txt"]);
    let mut probe =
        probe.stdout(std::fs::File::create(project.path("out")).unwrap()).spawn().unwrap();
    let mut peak = 0;
    eventually("the probe has ended", || {
        peak = peak_kilobytes(probe.id()).unwrap_or(peak);
        probe.try_wait().unwrap().is_some()
    });
    assert!((1..400_000).contains(&peak), "{peak} kB");
    let out = project.read("out");
    let count = |reason: &str| out.matches(&format!(r#""reason":"{reason}""#)).count();
    assert_eq!((count("over_limit"), count("listed")), (ENDLESS, 1));
}
