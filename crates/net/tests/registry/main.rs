//! The npm registry's client against loopback registries.

use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha512};
use tooltally_core::PackageId;
use tooltally_net::registry::{NpmRegistry, NpmSettings, RegistryError};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

const TARBALL: &[u8] = b"abc";
const SHA1: &str = "a9993e364706816aba3e25717850c26c9cd0d89d";

fn sri<D: Digest>(algorithm: &str, bytes: &[u8]) -> String {
    format!("{algorithm}-{}", BASE64_STANDARD.encode(D::digest(bytes)))
}

fn id(name: &str) -> PackageId {
    format!("npm:{name}").parse().unwrap()
}

fn client(registry: &str, npmrc: &str) -> NpmRegistry {
    NpmRegistry::new("tests", NpmSettings::new(registry.parse().unwrap()).with_npmrc(npmrc))
}

async fn start() -> MockServer {
    MockServer::builder().start().await
}

async fn answer(server: &MockServer, at: &str, response: ResponseTemplate) {
    Mock::given(path(at)).respond_with(response).mount(server).await;
}

async fn serve_tarball(server: &MockServer, at: &str) -> Value {
    answer(server, at, ResponseTemplate::new(200).set_body_bytes(TARBALL)).await;
    json!({"tarball": server.uri() + at, "integrity": sri::<Sha512>("sha512", TARBALL)})
}

/// Serves a packument, but no manifests, with `1.0.0` as the latest and a later prerelease.
async fn serve_packument(server: &MockServer, at: &str, dist: Value) {
    let version = |version| json!({"name": "x", "version": version, "dist": dist});
    let packument = json!({
        "name": "x",
        "dist-tags": {"latest": "1.0.0", "next": "2.0.0-rc.1"},
        "versions": {"2.0.0-rc.1": version("2.0.0-rc.1"), "1.0.0": version("1.0.0")},
        "time": {"1.0.0": "2026-01-02T03:04:05Z"},
    });
    answer(server, at, ResponseTemplate::new(200).set_body_json(packument)).await;
}

async fn download(npm: &NpmRegistry, name: &str) -> Result<Vec<u8>, RegistryError> {
    npm.tarball(&id(name), &npm.manifest(&id(name), None).await?).await
}

/// The distinct credentials that a server was sent, in order. None is the empty string.
async fn credentials(server: &MockServer) -> Vec<String> {
    let requests = server.received_requests().await.unwrap();
    let sent = requests.iter().map(|request| request.headers.get("authorization"));
    let mut sent: Vec<_> =
        sent.map(|it| it.map_or("", |it| it.to_str().unwrap()).to_owned()).collect();
    sent.dedup();
    sent
}

fn host(server: &MockServer) -> String {
    format!("//{}", server.address())
}

#[tokio::test]
async fn versions_and_tags_resolve_and_what_is_missing_is_named() {
    let server = start().await;
    serve_packument(&server, "/x", serve_tarball(&server, "/x.tgz").await).await;
    let (npm, x) = (client(&server.uri(), ""), id("x"));
    let latest = npm.resolve(&x, None).await.unwrap();
    assert_eq!(
        (&*latest.version, latest.published_at),
        ("1.0.0", "2026-01-02T03:04:05Z".parse().ok())
    );
    assert_eq!(npm.manifest(&x, Some("next")).await.unwrap().version, "2.0.0-rc.1");
    let versions = npm.versions(&x).await.unwrap();
    assert_eq!(versions.iter().map(|it| &it.version).collect::<Vec<_>>(), ["1.0.0", "2.0.0-rc.1"]);
    assert_eq!(
        npm.manifest(&x, Some("3.0.0")).await,
        Err(RegistryError::NoSuchVersion(x, "3.0.0".into()))
    );
    assert_eq!(npm.manifest(&id("y"), None).await, Err(RegistryError::NoSuchPackage(id("y"))));
}

#[tokio::test]
async fn a_manifest_spares_the_packument() {
    let server = start().await;
    let manifest =
        json!({"name": "x", "version": "1.0.0", "dist": serve_tarball(&server, "/x.tgz").await});
    answer(&server, "/x/latest", ResponseTemplate::new(200).set_body_json(manifest)).await;
    assert_eq!(download(&client(&server.uri(), ""), "x").await.unwrap(), TARBALL);
    assert_eq!(server.received_requests().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_scope_has_its_own_registry_and_token() {
    let (public, private) = (start().await, start().await);
    serve_packument(&public, "/@other%2fx", serve_tarball(&public, "/x.tgz").await).await;
    serve_packument(&private, "/npm/@team%2fx", serve_tarball(&private, "/npm/x.tgz").await).await;
    let npmrc = format!(
        "\u{feff}; ours\r\n@team:registry = {}/npm\r\n{host}/:_authToken=wider\r\n{host}/npm/:_authToken=\"secret\"\r\n",
        private.uri(),
        host = host(&private),
    );
    let npm = client(&public.uri(), &npmrc);
    assert_eq!(download(&npm, "@team/x").await.unwrap(), TARBALL);
    assert_eq!(download(&npm, "@other/x").await.unwrap(), TARBALL);
    assert_eq!(credentials(&private).await, ["Bearer secret"]);
    assert_eq!(credentials(&public).await, [""]);
    assert!(!format!("{npm:?}").contains("secret"));
}

#[tokio::test]
async fn a_password_is_sent_in_each_way_that_npm_keeps_one() {
    for form in 0..3 {
        let server = start().await;
        serve_packument(&server, "/x", serve_tarball(&server, "/x.tgz").await).await;
        let host = host(&server);
        let npm = match form {
            0 => client(&server.uri(), &format!("{host}/:_auth=bWU6cHc=")),
            1 => client(&server.uri(), &format!("{host}/:username=me\n{host}/:_password=cHc=")),
            _ => client(&server.uri().replace("//", "//me:pw@"), ""),
        };
        download(&npm, "x").await.unwrap();
        assert_eq!(credentials(&server).await, ["Basic bWU6cHc="], "form {form}");
    }
}

#[tokio::test]
async fn a_token_follows_neither_a_link_nor_a_redirect_to_another_server() {
    let (server, storage) = (start().await, start().await);
    let linked = serve_tarball(&storage, "/blob").await;
    let redirect = ResponseTemplate::new(302).insert_header("location", storage.uri() + "/blob");
    answer(&server, "/moved.tgz", redirect).await;
    serve_packument(
        &server,
        "/moved",
        json!({"tarball": server.uri() + "/moved.tgz", "shasum": SHA1}),
    )
    .await;
    serve_packument(&server, "/linked", linked).await;
    let npm = client(&server.uri(), &format!("{}/:_authToken=secret", host(&server)));
    for name in ["moved", "linked"] {
        assert_eq!(download(&npm, name).await.unwrap(), TARBALL);
    }
    assert_eq!(credentials(&server).await, ["Bearer secret"]);
    assert_eq!(credentials(&storage).await, [""]);
}

#[tokio::test]
async fn a_mirror_is_asked_before_the_upstream_that_its_metadata_names() {
    let (mirror, upstream) = (start().await, start().await);
    serve_tarball(&mirror, "/x/-/x-1.0.0.tgz").await;
    serve_packument(&mirror, "/x", serve_tarball(&upstream, "/x/-/x-1.0.0.tgz").await).await;
    assert_eq!(download(&client(&mirror.uri(), ""), "x").await.unwrap(), TARBALL);
    assert!(upstream.received_requests().await.unwrap().is_empty());
}

#[tokio::test]
async fn the_strongest_hash_decides() {
    let (right, wrong) = (sri::<Sha256>("sha256", TARBALL), sri::<Sha512>("sha512", b"other"));
    let cases = [
        (json!({"integrity": right}), Ok(())),
        (json!({"shasum": SHA1.to_uppercase()}), Ok(())),
        (
            json!({"integrity": format!("{right} {wrong}"), "shasum": SHA1}),
            Err(RegistryError::WrongHash),
        ),
        (json!({"shasum": SHA1.replace('a', "b")}), Err(RegistryError::WrongHash)),
        (json!({"integrity": "md5-kAFQmDzST7DWlj99KOF/cg=="}), Err(RegistryError::NoHash)),
    ];
    for (mut dist, expected) in cases {
        let server = start().await;
        dist["tarball"] = serve_tarball(&server, "/x.tgz").await["tarball"].take();
        serve_packument(&server, "/x", dist.clone()).await;
        assert_eq!(download(&client(&server.uri(), ""), "x").await.map(drop), expected, "{dist}");
    }
}

#[tokio::test]
async fn only_trouble_that_may_pass_is_tried_again() {
    let unavailable = |status| Err(RegistryError::Unavailable(format!("HTTP {status}")));
    let cases = [
        (ResponseTemplate::new(503), 2, Ok(()), 3),
        (ResponseTemplate::new(503), 3, unavailable(503), 3),
        (ResponseTemplate::new(429).insert_header("retry-after", "3600"), 1, unavailable(429), 1),
        (ResponseTemplate::new(401), 1, Err(RegistryError::Refused(401)), 1),
    ];
    for (trouble, times, expected, requests) in cases {
        let server = start().await;
        Mock::given(path("/x")).respond_with(trouble).up_to_n_times(times).mount(&server).await;
        serve_packument(&server, "/x", json!({"tarball": "x.tgz"})).await;
        assert_eq!(client(&server.uri(), "").resolve(&id("x"), None).await.map(drop), expected);
        assert_eq!(server.received_requests().await.unwrap().len(), requests);
    }
}

#[tokio::test]
async fn an_oversized_download_is_refused_by_its_header() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let dist = json!({"tarball": format!("http://{}/x.tgz", listener.local_addr().unwrap()), "shasum": SHA1});
    let server = start().await;
    serve_packument(&server, "/x", dist).await;
    let promise_a_terabyte = async {
        let (mut stream, _) = listener.accept().await.unwrap();
        assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
        stream
            .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 1000000000000\r\n\r\n")
            .await
            .unwrap();
        stream
    };
    let npm = client(&server.uri(), "");
    let (result, _open) = tokio::join!(download(&npm, "x"), promise_a_terabyte);
    assert_eq!(result, Err(RegistryError::TooLarge(tooltally_net::registry::MAX_TARBALL_BYTES)));
}

#[tokio::test]
async fn a_token_for_a_path_follows_redirects_within_its_origin() {
    let server = start().await;
    serve_packument(&server, "/9/x", json!({})).await;
    for hop in 0..9 {
        let next = ResponseTemplate::new(302).insert_header("location", format!("/{}/x", hop + 1));
        answer(&server, &format!("/{hop}/x"), next).await;
    }
    let npm = client(&(server.uri() + "/0/"), &format!("{}/0/:_authToken=t0ken", host(&server)));
    assert_eq!(npm.resolve(&id("x"), Some(">=1,<1.1")).await.unwrap().version, "1.0.0");
    assert_eq!(credentials(&server).await, ["Bearer t0ken"]);
}

#[tokio::test]
async fn a_damaged_body_does_not_hide_a_refusal() {
    let server = start().await;
    let damaged = ResponseTemplate::new(401).insert_header("content-encoding", "gzip");
    answer(&server, "/x", damaged.set_body_string("no")).await;
    let result = client(&server.uri(), "").resolve(&id("x"), None).await;
    assert!(matches!(result, Err(RegistryError::Refused(401))), "{result:?}");
}
