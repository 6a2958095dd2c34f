//! Every outside service on one loopback address, each with its documented traps.

mod github;
mod products;
mod registries;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use jiff::civil::Date;
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

pub type Reply = ResponseTemplate;

/// The only token that the mock GitHub accepts.
pub const TOKEN: &str = "mock-token-4f9a";

/// A product with an identifier at every source, as settings. The mock's marketplaces know every
/// identifier that does not hold the word `missing`.
pub const PRODUCT: &str = r#"
[[product]]
name = "Acme Bot"
github = "acme/bot"
npm = "acme-bot"
pypi = "acme-bot"
vscode = "acme.bot"
openvsx = "acme.bot"
jetbrains = 123
homebrew = ["bot", "acme/tap/bot"]
homebrew-casks = "bot-app"
docker = "acme/bot"
wordpress = "bot"
app-store = 111
wikipedia = "Acme Bot"
hacker-news = "Acme Bot"
domain = "acme.dev"
pull-requests = "author:acme[bot]"
status-page = "status.acme.dev"
"#;

/// What the services know. Tests change it between runs.
#[derive(Default)]
pub struct World {
    /// Services have figures for the days before this one.
    pub today: Date,
    /// The official registry's records.
    pub registry: Vec<Value>,
    /// By `owner/name`.
    pub repositories: BTreeMap<String, Repository>,
    /// Former names, and the present ones.
    pub renames: BTreeMap<String, String>,
    pub npm: BTreeMap<String, Package>,
    pub pypi: BTreeMap<String, Package>,
    /// Days that npm reports as zero for every package.
    pub npm_lost: BTreeSet<Date>,
    /// Days that ClickPy has not loaded.
    pub clickpy_lost: BTreeSet<Date>,
    /// A GraphQL query about more repositories than this times out.
    pub graphql_limit: Option<usize>,
    /// The latest come first.
    pub incidents: Vec<Value>,
    /// Answers in a service's place, when it wants to.
    #[allow(clippy::type_complexity)]
    pub fault: Option<Box<dyn FnMut(&Asked) -> Option<Reply> + Send>>,
    pub log: Vec<Asked>,
}

#[derive(Clone, Default)]
pub struct Repository {
    pub stars: u64,
    pub watchers: u64,
    pub private: bool,
    /// Whether it has the topic `mcp-server`.
    pub tagged: bool,
    /// In Unix seconds.
    pub created: i64,
    pub pushed: i64,
    /// By path.
    pub files: BTreeMap<String, String>,
}

impl Repository {
    pub fn new(stars: u64) -> Self {
        Self {
            stars,
            watchers: 7,
            created: 1_750_000_000,
            pushed: 1_790_000_000,
            ..Self::default()
        }
    }

    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }
}

#[derive(Clone)]
pub struct Package {
    pub downloads: Arc<dyn Fn(Date) -> u64 + Send + Sync>,
    pub version: String,
    pub published: Date,
    /// As `owner/name`.
    pub repository: Option<String>,
    pub keywords: Vec<String>,
}

impl Package {
    pub fn new(downloads: impl Fn(Date) -> u64 + Send + Sync + 'static) -> Self {
        Self {
            downloads: Arc::new(downloads),
            version: "1.0.0".into(),
            published: jiff::civil::date(2026, 1, 1),
            repository: None,
            keywords: Vec::new(),
        }
    }

    pub fn steady(a_day: u64) -> Self {
        Self::new(move |_| a_day)
    }

    pub fn from(self, repository: &str) -> Self {
        Self { repository: Some(repository.into()), ..self }
    }

    pub fn keywords(self, keywords: &[&str]) -> Self {
        Self { keywords: keywords.iter().map(|word| word.to_string()).collect(), ..self }
    }
}

/// A record of the official registry, for a server that ships as `npm:NAME` or `pypi:NAME`.
pub fn record(
    name: &str,
    package: &str,
    repository: Option<&str>,
    status: &str,
    updated: &str,
) -> Value {
    let (kind, identifier) = package.split_once(':').unwrap();
    json!({
        "server": {"name": name, "version": "1.0.0", "description": format!("The {name} server"),
            "repository": {"url": repository.map(|name| format!("https://github.com/{name}"))},
            "packages": [{"registryType": kind, "identifier": identifier, "transport": {"type": "stdio"}}]},
        "_meta": {"io.modelcontextprotocol.registry/official":
            {"status": status, "isLatest": true, "publishedAt": updated, "updatedAt": updated}},
    })
}

/// A request, as a service saw it.
#[derive(Debug, Clone)]
pub struct Asked {
    /// Its key under `[endpoints]`.
    pub service: String,
    /// The decoded segments after that.
    pub path: Vec<String>,
    pub query: BTreeMap<String, String>,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Asked {
    /// Whether its service and path start with `route`, such as `github/search/code`.
    pub fn is(&self, route: &str) -> bool {
        format!("{}/{}", self.service, self.path.join("/")).starts_with(route)
    }

    pub fn param(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    fn number(&self, name: &str, default: usize) -> usize {
        self.param(name).parse().unwrap_or(default)
    }

    fn segments(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

pub struct Services {
    server: MockServer,
    world: Arc<Mutex<World>>,
}

impl Services {
    /// Starts services that know [`PRODUCT`], and the packages by which clients date the data.
    pub async fn start(today: Date) -> Self {
        let mut world = World { today, ..World::default() };
        world.npm.insert("semver".into(), Package::steady(9_000_000));
        world.pypi.insert("pip".into(), Package::steady(9_000_000));
        world.npm.insert("acme-bot".into(), Package::steady(100).from("acme/bot"));
        world.pypi.insert("acme-bot".into(), Package::steady(50).from("acme/bot"));
        world.repositories.insert("acme/bot".into(), Repository::new(5000));
        let world = Arc::new(Mutex::new(world));
        let server = MockServer::builder().disable_request_recording().start().await;
        let shared = world.clone();
        let respond = move |request: &Request| shared.lock().unwrap().answer(read(request));
        Mock::given(matchers::any()).respond_with(respond).mount(&server).await;
        Self { server, world }
    }

    /// The value of `[endpoints] default`.
    pub fn url(&self) -> String {
        self.server.uri()
    }

    /// The `[endpoints]` table that sends everything here.
    pub fn endpoints(&self) -> String {
        let url = self.url();
        format!(
            "[endpoints]\ndefault = \"{url}\"\nnpm-registry = \"{url}/npm-registry\"\n\
             python-index = \"{url}/python-index\"\n"
        )
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    pub fn fault(&self, fault: impl FnMut(&Asked) -> Option<Reply> + Send + 'static) {
        self.world().fault = Some(Box::new(fault));
    }

    /// The requests so far whose route starts so.
    pub fn asked(&self, route: &str) -> Vec<Asked> {
        self.world().log.iter().filter(|asked| asked.is(route)).cloned().collect()
    }

    pub fn count(&self, route: &str) -> usize {
        self.world().log.iter().filter(|asked| asked.is(route)).count()
    }

    /// Moves on by some days, with no fault and an empty log.
    pub fn pass(&self, days: i32) {
        let mut world = self.world();
        world.today += jiff::ToSpan::days(days);
        world.fault = None;
        world.log.clear();
    }

    /// Early on the mock's day, as for `TOOLTALLY_NOW`.
    pub fn now(&self) -> String {
        format!("{}T03:00:00Z", self.world().today)
    }
}

impl World {
    fn answer(&mut self, asked: Asked) -> Reply {
        let faulty = self.fault.as_mut().and_then(|fault| fault(&asked));
        let reply = faulty.or_else(|| match asked.service.as_str() {
            _ if !asked.headers.contains_key("user-agent") => Some(html(403)),
            "github" => github::answer(self, &asked),
            _ => registries::answer(self, &asked).or_else(|| products::answer(self, &asked)),
        });
        self.log.push(asked);
        reply.unwrap_or_else(|| with_json(404, json!({"error": "not found"})))
    }
}

fn read(request: &Request) -> Asked {
    let decode = |part| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned();
    let mut path = request.url.path_segments().unwrap().map(decode);
    let headers = request.headers.iter().map(|(name, value)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    Asked {
        service: path.next().unwrap(),
        path: path.collect(),
        query: request.url.query_pairs().into_owned().collect(),
        headers: headers.collect(),
        body: String::from_utf8_lossy(&request.body).into_owned(),
    }
}

pub fn with_json(status: u16, body: Value) -> Reply {
    Reply::new(status).set_body_json(body)
}

pub fn html(status: u16) -> Reply {
    Reply::new(status).set_body_raw("<!DOCTYPE html><title>Just a moment</title>", "text/html")
}

fn ok(body: Value) -> Option<Reply> {
    Some(with_json(200, body))
}

/// Answers 304 if the request holds this document's ETag.
fn conditional(asked: &Asked, body: Value) -> Option<Reply> {
    let etag = format!("W/\"{}\"", hash(&body.to_string()));
    let is_known = asked.headers.get("if-none-match") == Some(&etag);
    Some(if is_known { Reply::new(304) } else { with_json(200, body) }.insert_header("etag", etag))
}

fn hash(text: &str) -> u64 {
    std::hash::BuildHasher::hash_one(
        &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(),
        text,
    )
}

fn days(first: Date, last: Date) -> impl Iterator<Item = Date> {
    first.series(jiff::ToSpan::day(1)).take_while(move |day| *day <= last)
}

/// The text between two marks.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.split_once(start)?.1.split(end).next()
}
