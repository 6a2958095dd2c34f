//! The method in words and numbers, for a page that explains the scores to its readers.
//!
//! Every number comes from the weights and constants in use, so such a page cannot fall behind.
//! The text is plain, with no markup.
//!
//! ```
//! use tooltally_scoring::{Formula, Weights, method};
//!
//! let pulse = method::of(Formula::Pulse, Weights::standard());
//! assert_eq!(pulse.terms[0], ("adoption", 0.45));
//! assert_eq!(pulse.points, [("coverage_floor", 55.0)]);
//! assert_eq!(method::topics()[0].title, "Ranks");
//! ```

use crate::growth::{MOST_DAYS_LEFT_OUT_PERCENT, PYPI_RECOUNT, STEP_FACTOR};
use crate::trends::{LARGEST_EXACT_SEARCH_TOTAL, NOISE};
use crate::{Formula, Scale, Weights, formulas::Setting};

/// How one formula works. The names are the keys of [`Weights`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Method {
    /// How its terms make the score.
    pub summary: &'static str,
    /// What tooltally decided where the published method is silent.
    pub notes: &'static [&'static str],
    /// The weight of each term.
    pub terms: Vec<(&'static str, f64)>,
    /// The scale of each input that has one.
    pub scales: Vec<(&'static str, Scale)>,
    /// Its other settings, each from 0 to 100.
    pub points: Vec<(&'static str, f64)>,
}

impl Method {
    fn with_settings(settings: Vec<(&'static str, Setting)>) -> Self {
        let mut method = Self::default();
        for (name, setting) in settings {
            match setting {
                Setting::Weight(weight) => method.terms.push((name, weight.get())),
                Setting::Scale(scale) => method.scales.push((name, scale)),
                Setting::Points(points) => method.points.push((name, points.get())),
            }
        }
        method
    }
}

/// Describes a formula as these weights set it up.
pub fn of(formula: Formula, weights: &Weights) -> Method {
    match formula {
        Formula::Usage => Method {
            summary: "The weighted sum of ln(1 + x) for config files, downloads, and whole tens of \
                config files, which stand in for stars. It has no ceiling.",
            notes: &[
                "The logarithm is natural. A term that was not measured is left out and named.",
                "The count of config files is the strict search's total. A broader search is never \
                put in its place, as that would rank two different populations together.",
            ],
            ..Method::with_settings(weights.usage.settings())
        },
        Formula::Library => Method {
            summary: "The weighted sum of ln(1 + x) for dependents, stars, stars gained and forks. \
                Lost stars count as none gained. It has no ceiling.",
            notes: &["Stars gained span seven days, so a newcomer has no such term."],
            ..Method::with_settings(weights.library.settings())
        },
        Formula::Pulse => Method {
            summary: "From 0 to 100: the weighted mean of the components that exist, times \
                coverage. Adoption is the strongest usage signal, community is stars, attention is \
                the mean of Wikipedia views and Hacker News mentions, and momentum is 30-day growth.",
            notes: &[
                "Momentum puts 1 + growth on a logarithmic scale, so that a halving and a doubling \
                are equally far from no change.",
                "Attention averages whichever of its two signals exist.",
            ],
            ..Method::with_settings(weights.pulse.settings())
        },
        Formula::Benchmark => Method {
            summary: "From 0 to 100: the weighted mean of six parts. A probe decides install, \
                startup and discovery; the README decides the other three.",
            notes: &[
                "The points for a skipped or unknown part are our choice. A part with no result is unknown.",
                "Trouble on the prober's side makes its three parts unknown, and never a failure.",
                "A server that asks for a key passes install and startup. Its discovery is skipped, \
                unless it listed its tools when given a placeholder.",
                "A tool list that fails after the handshake earns half the points for discovery.",
            ],
            ..Method::with_settings(weights.benchmark.settings())
        },
        Formula::Repository => Method {
            summary: "From 0 to 100: the weighted mean of the components that exist, times \
                coverage. Popularity is the mean of stars, forks and watchers, freshness is the last \
                push, and growth is stars gained in seven days. Maintenance is the mean of a recent \
                release, a licence and not being archived, and is 0 once archived.",
            notes: &[
                "Only the four weights are published. The parts, scales and coverage are our choice.",
            ],
            ..Method::with_settings(weights.repository.settings())
        },
        Formula::Directory => Method {
            summary: "From 0 to 100: the weighted mean of stars, downloads, recency and whether the \
                server answered, times coverage. Asking for a key is an answer.",
            notes: &[
                "Only the four signals are published. Every weight and scale is our choice.",
                "A coverage floor of 0 means that a missing term earns nothing. Otherwise any new \
                address that answers would outrank servers that people use.",
                "A server that was never tried gets the points for unknown, and so stays above one \
                that failed.",
            ],
            ..Method::with_settings(weights.directory.settings())
        },
    }
}

/// A part of the method other than a formula.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Topic {
    /// Its heading.
    pub title: &'static str,
    /// What there is to say.
    pub paragraphs: Vec<String>,
}

macro_rules! topic {
    ($title:literal: $($paragraph:literal $(with $($name:ident = $value:expr),+)?;)+) => {
        Topic { title: $title, paragraphs: vec![$(format!($paragraph $($(, $name = $value)+)?)),+] }
    };
}

/// Ranks, scales, growth and trends.
pub fn topics() -> Vec<Topic> {
    vec![
        topic! { "Ranks":
            "A score depends only on the entry's own numbers, so adding or removing others never \
            moves it. The higher unrounded score ranks first, and equal scores go in the order of \
            their ids. An entry with nothing measured has no score and no rank.";
        },
        topic! { "Scales and coverage":
            "A scale is logarithmic between two fixed points, and is clamped to 0 and 100.";
            "A missing component is left out of the mean, never counted as zero. Coverage then \
            discounts the mean: it is 1 with every component present, and falls in a straight line \
            towards the formula's coverage floor, a percentage, as weight goes missing.";
        },
        topic! { "Growth":
            "Growth compares the last 7 or 30 complete days with as many days before them. Both \
            windows must lie within the history. For a counter such as stars, it compares two daily \
            readings. Momentum is the growth of downloads, else of stars, else of Wikipedia views.";
            "Registries report a day that they lost as 0. Such a day is left out together with the \
            same weekday of the other window, so it never shows as a fall or a rise. With more than \
            {MOST_DAYS_LEFT_OUT_PERCENT}% of the days left out, there is no figure. The newest two \
            days are dropped if they look partly counted.";
            "A step is a week whose typical day differs from the week before by a factor of \
            {STEP_FACTOR} or more, where the new level holds. Growth across a step is withheld, as \
            is growth of PyPI downloads across {PYPI_RECOUNT}, when PyPI changed what it counts. \
            Weekends, short spikes, steady fast growth and a launch from nothing are not steps.";
        },
        topic! { "Weekly trends":
            "A trend is the change since the snapshot of a week before, and never feeds a score. A \
            change of less than {NOISE} is marked as noise. A search total above \
            {LARGEST_EXACT_SEARCH_TOTAL} is an estimate, and gets no delta. An entry in its first \
            week is a new face, not a mover.";
        },
    ]
}

/// Those of [`topics`], then README checks, risk, context cost, categories and related servers.
#[cfg(all(feature = "categories", feature = "readme", feature = "related", feature = "tokens"))]
pub fn all_topics() -> Vec<Topic> {
    use crate::tokens::{Band, ESTIMATE_PER_TOOL, VOCABULARY};
    use crate::{categories::TOOLS_WEIGHT, readme::*};

    let others = [
        topic! { "README checks":
            "Documentation is the share of seven points that a README covers: a description, \
            installing, a client's configuration, environment variables, usage, a licence and \
            security. This rewards good documentation, which is not good code. With no README, its \
            three parts are unknown.";
            "Configuration is {valid} for an mcpServers example in strict JSON with a command or \
            URL, {fragment} if it lacks only its outer braces, {invalid} if it would not work as \
            pasted, and {missing} with none."
                with valid = Config::Valid.points(), fragment = Config::Fragment.points(),
                invalid = Config::Invalid.points(), missing = Config::Missing.points();
            "Safety starts at {SAFETY_BASE}, and documentation adds up to \
            {SAFETY_FOR_DOCUMENTATION}. Taking credentials costs {SAFETY_FOR_CREDENTIALS}, or half \
            that if the variables are documented. Deleting, deploying or running commands costs \
            {SAFETY_FOR_DESTRUCTION}, or half that with a security note. These points are our \
            choice.";
        },
        topic! { "Risk profile":
            "Five signals are looked for in a server's README, description, variables, tool names \
            and annotations: API tokens, local files, writes to other systems, databases and the \
            network. A signal is yes, with its evidence quoted, or unknown. It is never no, \
            because text can leave things out. The category is no evidence, as it is itself \
            inferred.";
        },
        topic! { "Context cost":
            "The compact JSON of each tool's name, description and input schema is counted in the \
            {VOCABULARY} vocabulary. Clients wrap tools differently and models have other \
            vocabularies, so use the figure to compare servers. Where only names are known it is \
            an estimate of {ESTIMATE_PER_TOOL} tokens a tool, and says so.";
            "The bands are a judgement. {bands}"
                with bands = Vec::from_iter(Band::ALL.iter().map(|band| band.meaning())).join(" ");
        },
        topic! { "Categories":
            "Each category has a fixed list of words, and a server goes to the one whose words it \
            uses most. Its tools count {TOOLS_WEIGHT} times as much as its name and description, \
            and either counts for less when few of its words are on the lists. Each entry records \
            whether its tools were known.";
        },
        topic! { "Related servers":
            "Servers are related by the uncommon tool names that they share, the rarer counting \
            for more. Names such as get and search carry no weight. A server that shares none is \
            related by the words of its name and description instead, and is labelled so.";
        },
    ];
    topics().into_iter().chain(others).collect()
}
