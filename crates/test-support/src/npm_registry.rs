//! A loopback npm registry, and packages to put in it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha512};
use wiremock::{MockServer, Request, ResponseTemplate};

use crate::serve;

/// The source of a small MCP server. It lists `tools.json`, or exports `serve(listTools)`.
pub const SERVER_JS: &str = include_str!("server.cjs");

/// A tool with an empty schema.
pub fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

/// One version of a package.
#[derive(Clone)]
pub struct Package {
    manifest: Value,
    files: BTreeMap<String, String>,
    published_at: String,
}

impl Package {
    /// A package whose program is `script`, which can `require("./server.cjs").serve(…)`.
    pub fn script(name: &str, version: &str, script: &str) -> Self {
        let program = name.rsplit('/').next().unwrap();
        Self {
            manifest: json!({"name": name, "version": version, "bin": {program: "main.cjs"}}),
            files: BTreeMap::new(),
            published_at: "2026-12-01T00:00:00.000Z".into(),
        }
        .file("server.cjs", SERVER_JS)
        .file("main.cjs", &format!("#!/usr/bin/env node\n{script}"))
    }

    /// A working server that lists `tools`.
    pub fn server(name: &str, version: &str, tools: &[Value]) -> Self {
        Self::script(
            name,
            version,
            r#"require("./server.cjs").serve(() => require("./tools.json"));"#,
        )
        .file("tools.json", &json!(tools).to_string())
    }

    pub fn file(mut self, path: &str, contents: &str) -> Self {
        self.files.insert(path.into(), contents.into());
        self
    }

    /// Sets a member of `package.json`.
    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.manifest[key] = value;
        self
    }

    pub fn published_at(mut self, time: &str) -> Self {
        self.published_at = time.into();
        self
    }

    fn tarball(&self) -> Vec<u8> {
        let files = self.clone().file("package.json", &self.manifest.to_string()).files;
        archive(files.iter().map(|(path, text)| (format!("package/{path}"), text.as_bytes())))
    }
}

/// A gzipped tar of these files.
pub fn archive<'a>(files: impl Iterator<Item = (String, &'a [u8])>) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut archive = tar::Builder::new(gzip);
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, path, bytes).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

#[derive(Default)]
struct State {
    packuments: BTreeMap<String, Value>,
    tarballs: BTreeMap<String, Vec<u8>>,
    failure: Option<u16>,
    token: Option<String>,
    requests: Vec<String>,
    /// JSON text to replace in every document, and its replacement.
    replacements: Vec<(String, String)>,
}

impl State {
    fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let path =
            request.url.path()[1..].replace("%2f", "/").replace("%2F", "/").replace("%40", "@");
        self.requests.push(path.clone());
        let sent = request.headers.get("authorization").and_then(|value| value.to_str().ok());
        if self.token.as_ref().is_some_and(|token| sent != Some(&format!("Bearer {token}"))) {
            return ResponseTemplate::new(401);
        }
        if let Some(status) = self.failure {
            return ResponseTemplate::new(status);
        }
        if let Some(tarball) = self.tarballs.get(&path) {
            return ResponseTemplate::new(200).set_body_bytes(tarball.clone());
        }
        let document = self.packuments.get(&path).or_else(|| {
            let (name, version) = path.rsplit_once('/')?;
            let packument = self.packuments.get(name)?;
            packument["versions"].get(packument["dist-tags"][version].as_str().unwrap_or(version))
        });
        match document {
            Some(document) => {
                let replace = |json: String, (old, new): &(String, String)| json.replace(old, new);
                let json = self.replacements.iter().fold(document.to_string(), replace);
                ResponseTemplate::new(200).set_body_raw(json, "application/json")
            }
            None => ResponseTemplate::new(404).set_body_json(json!({"error": "Not found"})),
        }
    }
}

/// Serves packuments and tarballs until dropped. Point `NPM_CONFIG_REGISTRY` at [`Self::url`].
pub struct NpmRegistry {
    server: MockServer,
    state: Arc<Mutex<State>>,
}

impl NpmRegistry {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let server = serve(move |request: &Request| shared.lock().unwrap().answer(request));
        Self { server, state }
    }

    pub fn url(&self) -> String {
        format!("{}/", self.server.uri())
    }

    /// Adds or replaces a version, and tags it `latest`.
    pub fn publish(&self, package: &Package) -> &Self {
        self.publish_as(package, "latest")
    }

    /// The same under another tag, as for a backport or a prerelease.
    pub fn publish_as(&self, package: &Package, tag: &str) -> &Self {
        let name = package.manifest["name"].as_str().unwrap();
        let version = package.manifest["version"].as_str().unwrap();
        let path = format!("{name}/-/{}-{version}.tgz", name.rsplit('/').next().unwrap());
        let tarball = package.tarball();
        let mut manifest = package.manifest.clone();
        manifest["dist"] = json!({
            "tarball": self.url() + &path,
            "integrity": integrity(&tarball),
        });
        let mut state = self.state.lock().unwrap();
        state.tarballs.insert(path, tarball);
        let packument = state.packuments.entry(name.into()).or_insert(json!({"name": name}));
        packument["versions"][version] = manifest;
        packument["time"][version] = json!(package.published_at);
        packument["dist-tags"][tag] = json!(version);
        packument["readme"] = json!(package.files.get("README.md"));
        self
    }

    /// Serves other bytes as a published version's tarball, with their hash or with the old one.
    pub fn replace_tarball(&self, name: &str, version: &str, bytes: Vec<u8>, rehash: bool) {
        let mut state = self.state.lock().unwrap();
        let dist = &mut state.packuments.get_mut(name).unwrap()["versions"][version]["dist"];
        if rehash {
            dist["integrity"] = integrity(&bytes);
        }
        let path = dist["tarball"].as_str().unwrap().replace(&self.url(), "");
        state.tarballs.insert(path, bytes);
    }

    /// Serves a value as this text, which need not be JSON that a `Value` can hold.
    pub fn write_as(&self, value: &Value, json: &str) {
        self.state.lock().unwrap().replacements.push((value.to_string(), json.into()));
    }

    /// Answers everything with this status, or works again.
    pub fn fail_with(&self, status: Option<u16>) {
        self.state.lock().unwrap().failure = status;
    }

    pub fn require_token(&self, token: &str) {
        self.state.lock().unwrap().token = Some(token.into());
    }

    /// The paths asked for so far.
    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }
}

fn integrity(tarball: &[u8]) -> Value {
    json!(format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(tarball))))
}
