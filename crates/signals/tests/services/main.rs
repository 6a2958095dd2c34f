//! The clients, discovery and the collector, against mocks of every service.

mod budget;
mod clients;
mod counting;
mod discovery;
mod faults;
mod http;
mod methods;
mod miscounts;
mod recorded;

use std::time::Duration;

use jiff::civil::{Date, date};
use tooltally_census::store::Store;
use tooltally_census::{Crawl, Library, ListingSource, Product, Series, Signal, Source};
use tooltally_signals::collect::{Options, Summary, collect};
use tooltally_signals::{Config, Http, Token, discover::discover};
use tooltally_test_support::services::{Services, TOKEN};

const TODAY: Date = date(2027, 1, 4);
const NO_HURRY: Duration = Duration::from_secs(600);

/// A store, the services, and what to ask of them.
struct Census {
    services: Services,
    store: Store,
    config: Config,
    options: Options,
}

impl Census {
    async fn new() -> Self {
        let services = Services::start(TODAY).await;
        let address = |path: &str| format!("{}/{path}", services.url()).parse().unwrap();
        let mut config = Config {
            github_token: Token::new(TOKEN),
            paces: Source::ALL.iter().map(|&service| (service, Duration::ZERO)).collect(),
            first_pause: Duration::from_micros(100),
            timeout: NO_HURRY,
            ..Config::default()
        };
        config.endpoints.default = Some(address(""));
        for registry in [Source::NpmRegistry, Source::PythonIndex] {
            config.endpoints.named.insert(registry, address(registry.as_str()));
        }
        let options = Options::new(services.now().parse().unwrap());
        Self { services, store: Store::in_memory().unwrap(), config, options }
    }

    /// With the mock's product, a library, a skill repository and a server.
    async fn of_everything() -> Self {
        let mut census = Self::new().await;
        let mut settings: std::collections::HashMap<String, Vec<Product>> =
            toml::from_str(tooltally_test_support::services::PRODUCT).unwrap();
        census.options.products = settings.remove("product").unwrap();
        census.options.libraries =
            ["acme/bot", "acme/skills"].map(|name| Library::new(name.parse().unwrap())).into();
        census.track(["npm:tides"]);
        let mut world = census.services.world();
        let tides = tooltally_test_support::services::Repository::new(12)
            .file("README.md", "Run `npx -y tides`.");
        let skills = tooltally_test_support::services::Repository::new(90)
            .file("pdf/SKILL.md", "Fill in forms.")
            .file("NOT-SKILL.md", "No.");
        world.repositories.extend([("acme/tides".into(), tides), ("acme/skills".into(), skills)]);
        world.npm.insert(
            "tides".into(),
            tooltally_test_support::services::Package::steady(30).from("acme/tides"),
        );
        drop(world);
        census
    }

    fn track(&mut self, targets: impl IntoIterator<Item = impl AsRef<str>>) {
        self.options.tracked.extend(
            targets
                .into_iter()
                .map(|target| target.as_ref().parse::<tooltally_census::Target>().unwrap()),
        );
    }

    fn http(&self) -> Http {
        Http::new(self.config.clone())
    }

    async fn collect(&self) -> Summary {
        let options = Options { now: self.services.now().parse().unwrap(), ..self.options.clone() };
        collect(&self.http(), &self.store, &options, &|_| ()).await.unwrap()
    }

    async fn discover(&self, source: ListingSource) -> Crawl {
        let now = self.services.now().parse().unwrap();
        discover(&self.http(), &self.store, &[source], now, NO_HURRY).await.unwrap().remove(0)
    }

    fn find(&self, subject: &str, signal: Signal) -> Option<Series> {
        let all = self.store.series(&subject.parse().unwrap(), Date::MIN).unwrap();
        all.into_iter().find(|series| series.signal == signal)
    }

    #[track_caller]
    fn series(&self, subject: &str, signal: Signal) -> Series {
        self.find(subject, signal)
            .unwrap_or_else(|| panic!("{signal} of {subject} was not asked for"))
    }

    fn last(&self, subject: &str, signal: Signal) -> Option<u64> {
        self.find(subject, signal)?.last.map(|point| point.value)
    }

    #[track_caller]
    fn on(&self, subject: &str, day: Date) -> Option<u64> {
        let points = self.series(subject, Signal::Downloads).points;
        points.iter().find(|point| point.day == day).map(|point| point.value)
    }
}

fn sum(series: &Series) -> u64 {
    series.points.iter().map(|point| point.value).sum()
}

/// A file of the corpus of real data.
fn corpus(relative: &str) -> String {
    std::fs::read_to_string(tooltally_test_support::corpus(relative)).unwrap()
}
