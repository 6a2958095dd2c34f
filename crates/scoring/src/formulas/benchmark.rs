use serde::{Deserialize, Serialize};

use super::{inputs, weights};
use crate::named::named;
use crate::{Points, Score, Weight, Weights};

inputs! {
    /// Whether a server installs, starts, lists its tools and is documented, from 0 to 100.
    ///
    /// It is the weighted mean of six parts. One that is absent counts as [`Mark::Unknown`].
    ///
    /// ```
    /// use tooltally_scoring::{Benchmark, Part, ProbeResult};
    ///
    /// let server = Benchmark {
    ///     documentation: Some(Part::points(80.0)),
    ///     ..Benchmark::from_probe(ProbeResult::Listed)
    /// };
    /// // 20 + 20 + 25 for the probe, 12 for the README, and 4 for each unknown part.
    /// assert_eq!(server.score().value().map(f64::round), Some(85.0));
    /// ```
    pub struct Benchmark {
        /// Whether the documented install resolves.
        install: Part as Part,
        /// Whether the server starts.
        startup: Part as Part,
        /// Whether it answers the handshake and lists its tools.
        discovery: Part as Part,
        /// How much of seven points its README covers.
        documentation: Part as Part,
        /// Whether its README has a valid `mcpServers` example.
        configuration: Part as Part,
        /// Credentials and destructive operations, balanced by documentation.
        safety: Part as Part,
    }
}

weights! {
    /// The weights of [`Benchmark`], and the points of each [`Mark`].
    pub struct BenchmarkWeights {
        /// Of installing.
        install: Weight = Weight(0.2),
        /// Of starting.
        startup: Weight = Weight(0.2),
        /// Of listing tools.
        discovery: Weight = Weight(0.25),
        /// Of the README's coverage.
        documentation: Weight = Weight(0.15),
        /// Of the config example.
        configuration: Weight = Weight(0.1),
        /// Of safety.
        safety: Weight = Weight(0.1),
        /// For a check that passed.
        pass: Points = Points(100.0),
        /// For a check that could not be run.
        skipped: Points = Points(50.0),
        /// For a check that has not run, or taught nothing.
        unknown: Points = Points(40.0),
        /// For a check that failed.
        fail: Points = Points(0.0),
    }
}

named! {
    /// The result of a check that is not graded.
    pub enum Mark {
        /// It passed.
        Pass = "pass",
        /// It could not be run, as when the server needs a key.
        Skipped = "skipped",
        /// It has not run, or taught nothing.
        Unknown = "unknown",
        /// It failed.
        Fail = "fail",
    }
}

/// One part of a [`Benchmark`]. It serialises as a word or a number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Part {
    /// A check that passes or fails.
    Mark(Mark),
    /// A graded check.
    Points(Points),
}

impl Part {
    /// A grade, clamped to 0–100. NaN gives [`Mark::Unknown`].
    pub fn points(points: f64) -> Self {
        Points::new(points.clamp(0.0, 100.0)).map_or(Self::Mark(Mark::Unknown), Self::Points)
    }
}

impl BenchmarkWeights {
    /// The points that a part is worth.
    pub fn points(&self, part: Part) -> f64 {
        let points = match part {
            Part::Mark(Mark::Pass) => self.pass,
            Part::Mark(Mark::Skipped) => self.skipped,
            Part::Mark(Mark::Unknown) => self.unknown,
            Part::Mark(Mark::Fail) => self.fail,
            Part::Points(points) => points,
        };
        points.get()
    }
}

named! {
    /// How far an attempt to start a server got.
    pub enum ProbeResult {
        /// It listed its tools, with or without placeholder settings.
        Listed = "listed",
        /// It completed the handshake, but its tool list failed or was cut short.
        ListFailed = "list_failed",
        /// It asked for a key or setting, and gave no list.
        NeedsConfig = "needs_config",
        /// It ran, or its address answered, but there was no handshake.
        NoHandshake = "no_handshake",
        /// It crashed, had no program, or could not be reached.
        DidNotStart = "did_not_start",
        /// The package does not exist, or its install failed.
        InstallFailed = "install_failed",
        /// It was not attempted.
        Skipped = "skipped",
        /// The trouble was on the prober's side, so nothing was learned.
        Inconclusive = "inconclusive",
    }
}

impl Benchmark {
    /// The three parts that a probe decides. A prober's own trouble never gives a failure.
    pub fn from_probe(result: ProbeResult) -> Self {
        let [pass, skipped, unknown, fail] =
            [Mark::Pass, Mark::Skipped, Mark::Unknown, Mark::Fail].map(Part::Mark);
        let parts = match result {
            ProbeResult::Listed => [pass, pass, pass],
            ProbeResult::ListFailed => [pass, pass, Part::points(50.0)],
            ProbeResult::NeedsConfig => [pass, pass, skipped],
            ProbeResult::NoHandshake => [pass, pass, fail],
            ProbeResult::DidNotStart => [pass, fail, fail],
            ProbeResult::InstallFailed => [fail, fail, fail],
            ProbeResult::Skipped => [skipped; 3],
            ProbeResult::Inconclusive => [unknown; 3],
        };
        let [install, startup, discovery] = parts.map(Some);
        Self { install, startup, discovery, ..Self::default() }
    }

    fn add_terms(&self, Weights { benchmark: weights, .. }: &Weights, score: &mut Score) {
        for (name, weight, part) in [
            ("install", weights.install, self.install),
            ("startup", weights.startup, self.startup),
            ("discovery", weights.discovery, self.discovery),
            ("documentation", weights.documentation, self.documentation),
            ("configuration", weights.configuration, self.configuration),
            ("safety", weights.safety, self.safety),
        ] {
            let known = part.filter(|&part| part != Part::Mark(Mark::Unknown));
            let points = score.input(name, known.map(|part| weights.points(part)), |points| points);
            score.term(name, weight, points.or(Some(weights.unknown.get())));
        }
        score.blend(Points(100.0));
    }
}
