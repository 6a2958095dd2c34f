//! The soak's remote servers, and a registry that lists them. Every tenth misbehaves.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::TcpStream;
use std::{thread, time::Duration};

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tooltally_benches::mock::{Manner, Request, TOOL_LIST, answer, listen, reply};
use tooltally_census::{Outcome, ServerId};

const JSON: &str = "content-type: application/json";
const SERVERS_PER_HOST: usize = 50;
const PAGE: usize = 100;
const FAULTS: [&str; 8] = ["hang", "drip", "flood", "noise", "reset", "fail", "loop", "locked"];

/// Starts `count` servers. Returns the registry's address, and what each server should give.
pub(crate) fn start(count: usize) -> Result<(String, BTreeMap<ServerId, Outcome>)> {
    let hosts = (0..count.div_ceil(SERVERS_PER_HOST)).map(|_| listen(server));
    let hosts = hosts.collect::<Result<Vec<_>>>()?;
    let (mut urls, mut expected) = (Vec::new(), BTreeMap::new());
    for number in 0..count {
        let (kind, outcome) = match (number % 10, FAULTS[number / 10 % FAULTS.len()]) {
            (9, "locked") => ("locked", Outcome::NeedsConfig),
            (9, fault) => (fault, Outcome::NoAnswer),
            _ => ("sound", Outcome::Worked),
        };
        let url = format!("{}/{kind}/{number}", hosts[number / SERVERS_PER_HOST]);
        expected.insert(url.parse()?, outcome);
        urls.push(url);
    }
    let urls: &[String] = urls.leak();
    Ok((listen(move |request, out| registry_page(urls, &request.path, out))?, expected))
}

fn registry_page(urls: &[String], path: &str, out: &TcpStream) -> Result<()> {
    let cursor = path.split(['?', '&']).find_map(|pair| pair.strip_prefix("cursor=")?.parse().ok());
    let first: usize = cursor.unwrap_or_default();
    let servers = urls.iter().enumerate().skip(first).take(PAGE).map(|(number, url)| {
        json!({
            "server": {
                "name": format!("example.soak{number}/mcp"),
                "description": format!("Server number {number}"),
                "version": "1.0.0",
                "remotes": [{"type": "streamable-http", "url": url}],
            },
            "_meta": {"io.modelcontextprotocol.registry/official": {"status": "active", "isLatest": true}},
        })
    });
    let next = (first + PAGE < urls.len()).then(|| (first + PAGE).to_string());
    let page = json!({"servers": servers.collect::<Value>(), "metadata": {"nextCursor": next}});
    reply(out, 200, JSON, &page.to_string())
}

fn server(request: &Request, mut out: &TcpStream) -> Result<()> {
    let mut endless = |piece: &[u8], pause| {
        write!(out, "HTTP/1.1 200 \r\n{JSON}\r\n\r\n\"")?;
        loop {
            out.write_all(piece)?;
            thread::sleep(pause);
        }
    };
    let path = &request.path;
    match path.split('/').nth(1).unwrap_or_default() {
        // Each server has tools of its own, so that the store cannot share them.
        "sound" => answer(request, Manner::Json, &TOOL_LIST.replace("chart datum", path), out),
        "hang" => answer(request, Manner::Hanging, "", out),
        "drip" => endless(b"x", Duration::from_millis(200)),
        "flood" => endless(&[b'x'; 65_536], Duration::ZERO),
        "noise" => reply(out, 200, JSON, "<html>"),
        "reset" => bail!("hanging up"),
        "fail" => reply(out, 500, JSON, ""),
        "loop" => reply(out, 307, &format!("location: {path}"), ""),
        "locked" => reply(out, 401, JSON, ""),
        _ => reply(out, 404, JSON, ""),
    }
}
