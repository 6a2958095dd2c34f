//! What a README covers, whether its config example works, and a grade for safety.
//!
//! These read text and run nothing, so they reward good documentation, which is not good code.
//!
//! ```
//! use tooltally_scoring::readme::{Checks, Config, Point};
//! use tooltally_scoring::{Benchmark, ProbeResult};
//!
//! let checks = Checks::of(r#"
//! Tide tables for any harbour, as an MCP server for your agent.
//!
//!     {"mcpServers": {"tides": {"command": "npx", "args": ["-y", "tides"]}}}
//!
//! Released under the MIT licence.
//! "#);
//! assert_eq!(checks.config, Config::Valid);
//! assert_eq!(checks.evidence(Point::License), Some("Released under the MIT licence."));
//! assert_eq!(checks.evidence(Point::Security), None);
//!
//! let benchmark = checks.grade(Benchmark::from_probe(ProbeResult::Listed), &checks.risks);
//! // 65 for the probe, 8.6 for four points of seven, 10 for the example and 9.1 for safety.
//! assert_eq!(benchmark.score().value().map(f64::round), Some(93.0));
//! ```

mod config;
mod outline;
mod points;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use config::Config;

use crate::named::named;
use crate::risk::{Origin, Profile, Signal};
use crate::{Benchmark, Part};
use outline::Outline;

/// How much of a README is read.
pub const MAX_BYTES: usize = 1 << 20;

/// Safety before anything is known for or against.
pub const SAFETY_BASE: f64 = 80.0;
/// What a README that covers all seven points adds to safety.
pub const SAFETY_FOR_DOCUMENTATION: f64 = 20.0;
/// What taking credentials costs. It is halved when the README documents its variables.
pub const SAFETY_FOR_CREDENTIALS: f64 = 20.0;
/// What destructive operations cost. It is halved when the README has a security note.
pub const SAFETY_FOR_DESTRUCTION: f64 = 40.0;

named! {
    /// One of the seven things that a README should cover. Each is worth the same.
    #[non_exhaustive]
    pub enum Point {
        /// A sentence near the top that says what it is.
        Description = "description",
        /// How to install or start it.
        Install = "install",
        /// An example of a client's configuration.
        ClientConfig = "client_config",
        /// Its environment variables, or that it needs none.
        Environment = "environment",
        /// Examples of use, or a description of its tools.
        Usage = "usage",
        /// Its licence.
        License = "license",
        /// A note on security, permissions or privacy.
        Security = "security",
    }
}

/// What was found in one README.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checks {
    points: BTreeMap<Point, String>,
    /// Its best `mcpServers` example.
    pub config: Config,
    /// The risk signals that its text shows.
    pub risks: Profile,
}

impl Checks {
    /// Reads the first [`MAX_BYTES`] of a README in Markdown.
    pub fn of(markdown: &str) -> Self {
        let markdown =
            markdown[..markdown.floor_char_boundary(MAX_BYTES)].trim_start_matches('\u{feff}');
        let outline = Outline::of(markdown);
        let mut risks = Profile::default();
        risks.add_text(Origin::Readme, &outline.prose);
        risks.add_text(Origin::Readme, &outline.code.join("\n"));
        Self { points: points::covered(&outline), config: Config::best(&outline.code), risks }
    }

    /// The words that show a point to be covered, or `None` if it is not. They are a stranger's,
    /// so escape them wherever they are shown.
    pub fn evidence(&self, point: Point) -> Option<&str> {
        self.points.get(&point).map(String::as_str)
    }

    /// The share of the seven points that are covered, from 0 to 100.
    pub fn documentation(&self) -> f64 {
        100.0 * self.points.len() as f64 / Point::ALL.len() as f64
    }

    /// Credentials and destructive operations, balanced by documentation, from 0 to 100.
    ///
    /// `risks` is all that is known of the server, which may be more than [`risks`](Self::risks).
    pub fn safety(&self, risks: &Profile) -> f64 {
        let cost = |applies: bool, full: f64, excuse| match (applies, self.evidence(excuse)) {
            (false, _) => 0.0,
            (true, Some(_)) => full / 2.0,
            (true, None) => full,
        };
        let takes_credentials = risks.get(Signal::ApiTokens).is_some();
        SAFETY_BASE + SAFETY_FOR_DOCUMENTATION * self.documentation() / 100.0
            - cost(takes_credentials, SAFETY_FOR_CREDENTIALS, Point::Environment)
            - cost(risks.destructive().is_some(), SAFETY_FOR_DESTRUCTION, Point::Security)
    }

    /// Fills in the three parts of a benchmark that a README decides.
    #[must_use]
    pub fn grade(&self, benchmark: Benchmark, risks: &Profile) -> Benchmark {
        Benchmark {
            documentation: Some(Part::points(self.documentation())),
            configuration: Some(Part::points(self.config.points())),
            safety: Some(Part::points(self.safety(risks))),
            ..benchmark
        }
    }
}
