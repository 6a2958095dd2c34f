//! What a server is for, from its tools or else its description.
//!
//! Each category has a list of words. A server goes to the category whose words it uses most, with
//! its tools counting three times as much as its name and description. Either counts for less when
//! few of its words are on the lists. Other servers play no part.
//!
//! ```
//! use tooltally_scoring::categories::{Basis, Category, Topics, classify};
//!
//! let tools = Topics::of_tools([("get_forecast", "The weather for a city."), ("get_tides", "")]);
//! let found = classify("skipper", "Plans sailing trips and keeps notes", Some(&tools));
//! assert_eq!((found.category, found.basis), (Category::MapsWeather, Basis::Tools));
//!
//! let found = classify("pg", "Runs SQL on PostgreSQL", None);
//! assert_eq!((found.category, found.basis), (Category::Databases, Basis::Description));
//! ```

mod lexicon;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::named::named;
use lexicon::{Scores, add_text};

/// How many times as much the tools count as the name and description.
pub const TOOLS_WEIGHT: f32 = 3.0;

/// How much of a server's description is read.
const DESCRIPTION_BYTES: usize = 500;
/// A tool's description goes on to parameters and examples, which stray from the subject.
const TOOL_BYTES: usize = 240;
/// Added to a text's total points before they are turned into shares, so that one or two matching
/// words give only a small share.
const DESCRIPTION_SMOOTHING: f32 = 3.0;
/// The same for tools. It is multiplied by the square root of their number, as chance matches grow.
const TOOL_SMOOTHING: f32 = 40.0;
/// These categories cover more subjects than a word list can name, so they get a bonus.
const BROAD: [Category; 2] = [Category::DataAnalysis, Category::Search];
const BROAD_BONUS: f32 = 1.2;
/// The least share, over both kinds of text, that earns a category.
const MIN_SHARE: f32 = 0.07;

named! {
    /// What a server is for.
    #[non_exhaustive]
    pub enum Category {
        /// Language models, agents, reasoning and machine learning.
        Ai = "ai",
        /// Driving a browser, and scraping or fetching pages.
        Browser = "browser",
        /// Cloud platforms, containers, deployment and monitoring.
        Cloud = "cloud",
        /// Shops, orders, customers, sales and marketing.
        Commerce = "commerce",
        /// Mail, chat and social networks.
        Communication = "communication",
        /// Statistics, calculation, charts and datasets.
        DataAnalysis = "data-analysis",
        /// Databases and their queries.
        Databases = "databases",
        /// Code, repositories, APIs, tests and developers' documentation.
        DevTools = "dev-tools",
        /// Learning, teaching and languages.
        Education = "education",
        /// Markets, payments, accounting and blockchains.
        Finance = "finance",
        /// Games, sport and pastimes.
        Games = "games",
        /// Medicine, biology, fitness and food.
        Health = "health",
        /// Places, travel, transport and the weather.
        MapsWeather = "maps-weather",
        /// Images, audio, video, design and writing.
        Media = "media",
        /// An agent's memory, and knowledge bases.
        Memory = "memory",
        /// Tasks, calendars, time, notes and office documents.
        Productivity = "productivity",
        /// Searching the web, news, papers and reference works.
        Search = "search",
        /// Vulnerabilities, threats, identity and cryptography.
        Security = "security",
        /// Files, shells and devices.
        System = "system",
        /// None of the others.
        Other = "other",
    }
}

named! {
    /// What a category was chosen from.
    pub enum Basis {
        /// Its tools, weighted three to one over its name and description.
        Tools = "tools",
        /// Its name and description, as no tools are known.
        Description = "description",
    }
}

/// A server's category.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assignment {
    /// The category.
    pub category: Category,
    /// What it was chosen from.
    pub basis: Basis,
}

/// What a list of tools is about. It is small, so it can be kept in place of the list.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topics {
    tools: usize,
    /// In thousandths.
    shares: BTreeMap<Category, u16>,
}

impl Topics {
    /// Reads the name and description of each tool. A description may be empty.
    pub fn of_tools(tools: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let (mut uses, mut count) = (Vec::with_capacity(256), 0);
        for (name, description) in tools {
            add_text(&mut uses, name.as_ref(), 2.0);
            add_text(&mut uses, opening(description.as_ref(), TOOL_BYTES), 1.0);
            count += 1;
        }
        // Tools repeat each other's words, so a term counts by the square root of its uses.
        let scores = lexicon::score(uses, f32::sqrt);
        let smoothing = TOOL_SMOOTHING * (count.max(1) as f32).sqrt();
        let thousandths = shares(scores, smoothing).map(|share| (1000.0 * share).round() as u16);
        let shares = Category::ALL.iter().copied().zip(thousandths);
        Self { tools: count, shares: shares.filter(|&(_, share)| share > 0).collect() }
    }
}

/// Chooses a category. A tie goes to the one that is listed first.
pub fn classify(name: &str, description: &str, tools: Option<&Topics>) -> Assignment {
    let mut uses = Vec::with_capacity(32);
    add_text(&mut uses, name, 3.0);
    add_text(&mut uses, opening(description, DESCRIPTION_BYTES), 1.0);
    let mut shares = shares(lexicon::score(uses, |emphasis| emphasis), DESCRIPTION_SMOOTHING);

    let tools = tools.filter(|topics| topics.tools > 0);
    for (&category, &thousandths) in tools.iter().flat_map(|topics| &topics.shares) {
        shares[category as usize] += TOOLS_WEIGHT * f32::from(thousandths) / 1000.0;
    }
    BROAD.iter().for_each(|&category| shares[category as usize] *= BROAD_BONUS);
    let ranked = Category::ALL.iter().copied().zip(shares).rev();
    let best = ranked.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 >= MIN_SHARE);
    Assignment {
        category: best.map_or(Category::Other, |(category, _)| category),
        basis: if tools.is_some() { Basis::Tools } else { Basis::Description },
    }
}

fn opening(description: &str, bytes: usize) -> &str {
    &description[..description.floor_char_boundary(bytes)]
}

fn shares(scores: Scores, smoothing: f32) -> Scores {
    let total = scores.iter().sum::<f32>() + smoothing;
    scores.map(|score| score / total)
}
