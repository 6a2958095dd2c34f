//! `tooltally serve`

use std::io::ErrorKind;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use tokio::net::TcpListener;
use tower_http::services::ServeFile;

use crate::{answer::Answer, flags::CensusDir, output};

const USUAL_PORT: u16 = 8000;
const NOT_FOUND: (StatusCode, &str) = (StatusCode::NOT_FOUND, "Not found");

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally serve
  tooltally serve --dir census --port 9000")]
pub(crate) struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// The port to listen on, or 0 for any [default: 8000, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
}

/// It starts no process, so a signal may simply end it.
#[tokio::main(flavor = "current_thread")]
pub(super) async fn run(args: Args) -> Result<Answer> {
    let public = args.dir.folder().public();
    ensure!(
        public.join("index.html").is_file(),
        "there is no site in {}; build it with `tooltally run` or `tooltally publish`",
        public.display()
    );
    let port = args.port.unwrap_or(USUAL_PORT);
    let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse && args.port.is_none() => {
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await
        }
        bound => bound,
    };
    let listener = listener.with_context(|| format!("could not listen on port {port}"))?;
    output::line(format_args!("http://{}/", listener.local_addr()?))?;
    let name = public.display();
    output::note(format_args!("Serving {name} to this machine only. Ctrl-C stops it."));
    let files = axum::routing::get(answer).with_state(std::path::absolute(public)?);
    axum::serve(listener, files.into_make_service()).await?;
    Ok(Answer::Yes)
}

async fn answer(State(folder): State<PathBuf>, request: Request) -> impl IntoResponse {
    // Check the Host header, or any web page could read the preview through DNS rebinding.
    let hosts = request.headers().get_all(header::HOST).iter();
    let mut names = hosts.filter_map(|host| host.as_bytes().split(|&byte| byte == b':').next());
    if !names.all(|name| name == b"127.0.0.1" || name.eq_ignore_ascii_case(b"localhost")) {
        return Err((StatusCode::MISDIRECTED_REQUEST, "Use 127.0.0.1 or localhost"));
    }
    let file = find(&folder, request.uri().path()).ok_or(NOT_FOUND)?;
    // Anything but the site's own kinds of file is shown as text, and not downloaded.
    let kind = match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("svg") => "image/svg+xml",
        Some("xml") => "application/xml",
        Some("json") => "application/json",
        Some("csv") => "text/csv",
        _ => "text/plain",
    };
    let headers = [
        (header::CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (header::CACHE_CONTROL, "no-store".into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
    ];
    Ok((headers, ServeFile::new(file).try_call(request).await.or(Err(NOT_FOUND))?))
}

/// The file at a path of the site. Nothing hidden, such as `.git`, and nothing outside is served.
fn find(folder: &Path, path: &str) -> Option<PathBuf> {
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    // Resolved for each request, since a new build takes the folder's place.
    let folder = folder.canonicalize().ok()?;
    let index = if path.ends_with('/') { "index.html" } else { "" };
    let file = folder.join([path.trim_start_matches('/'), index].concat()).canonicalize().ok()?;
    let is_hidden = path.split('/').any(|part| part.starts_with('.'));
    (!is_hidden && file.starts_with(&folder) && file.is_file()).then_some(file)
}
