//! A loopback Python index, and projects to put in it.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Arc, Mutex};

use wiremock::{MockServer, Request, ResponseTemplate};

use crate::serve;

/// A module whose `main` serves one tool, named by the Python expression put in place of `NAME`.
pub const SERVER_PY: &str = r#"
import json, sys
def main():
    for line in sys.stdin:
        asked = json.loads(line)
        result = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                           "serverInfo": {"name": "fixture", "version": "1"}},
            "tools/list": {"tools": [{"name": NAME, "inputSchema": {"type": "object"}}]},
        }.get(asked["method"])
        body = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        if "id" in asked:
            print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **body}), flush=True)
"#;

/// Version 1.0 of a project with one module and one program, both named after it.
pub fn wheel(name: &str, metadata: &str, module: &str) -> Vec<u8> {
    let info = format!("{name}-1.0.dist-info");
    let files = [
        (format!("{name}.py"), module.to_owned()),
        (
            format!("{info}/METADATA"),
            format!("Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{metadata}"),
        ),
        (
            format!("{info}/WHEEL"),
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n".into(),
        ),
        (format!("{info}/entry_points.txt"), format!("[console_scripts]\n{name} = {name}:main\n")),
        (format!("{info}/RECORD"), String::new()),
    ];
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join(&info)).unwrap();
    for (path, text) in &files {
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    let mut zip = Command::new("python3");
    zip.args(["-m", "zipfile", "-c", "out.zip", &files[0].0, &info]).current_dir(folder.path());
    assert!(zip.status().unwrap().success());
    std::fs::read(folder.path().join("out.zip")).unwrap()
}

/// Serves the Simple API until dropped. Point `UV_DEFAULT_INDEX` at [`Self::url`].
pub struct PythonIndex {
    server: MockServer,
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
}

impl PythonIndex {
    pub fn start() -> Self {
        let files = Arc::<Mutex<BTreeMap<String, Vec<u8>>>>::default();
        let shared = files.clone();
        let server = serve(move |request: &Request| {
            let (files, path) = (shared.lock().unwrap(), request.url.path().trim_matches('/'));
            if let Some(file) = files.get(path) {
                return ResponseTemplate::new(200).set_body_bytes(file.clone());
            }
            let own = files.keys().filter(|file| file.starts_with(&format!("{path}-")));
            let links: String =
                own.map(|file| format!(r#"<a href="/{file}">{file}</a>"#)).collect();
            ResponseTemplate::new(if links.is_empty() { 404 } else { 200 })
                .set_body_raw(links, "text/html")
        });
        Self { server, files }
    }

    pub fn url(&self) -> String {
        format!("{}/", self.server.uri())
    }

    pub fn add_wheel(&self, name: &str, metadata: &str, module: &str) {
        let wheel = wheel(name, metadata, module);
        self.files.lock().unwrap().insert(format!("{name}-1.0-py3-none-any.whl"), wheel);
    }

    /// Adds version 1.0 as a source archive of these files.
    pub fn add_source(&self, name: &str, files: &[(&str, &[u8])]) {
        let files = files.iter().map(|(path, bytes)| (format!("{name}-1.0/{path}"), *bytes));
        self.files
            .lock()
            .unwrap()
            .insert(format!("{name}-1.0.tar.gz"), super::npm_registry::archive(files));
    }
}
