//! The generated servers: how each is listed, and how it behaves from day to day.

use anyhow::Result;
use serde_json::json;
use tooltally_census::{ListedPackage, Listing, ListingSource, ListingStatus, PackageId, Reason};
use tooltally_census::{Registry, RepositoryId, ServerId, ToolSet};

use super::{Day, dice::Dice, shapes::Shapes};

/// Tools for each two entries. Those that cannot be started have none.
const TOOLS_PER_TWO_ENTRIES: usize = 25;

pub(super) struct Member {
    pub dice: Dice,
    pub slug: String,
    pub repository: RepositoryId,
    pub listings: Vec<Listing>,
    /// What is probed.
    pub server: Option<ServerId>,
    pub package: Option<PackageId>,
    pub no_setup: bool,
    pub daily_downloads: u64,
    pub tool_count: usize,
    /// Its outcome on an ordinary day.
    reason: Reason,
    first_tool: usize,
    days_between_releases: Option<i32>,
}

/// All that can differ between two probes of a member.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct State {
    pub release: i32,
    pub reason: Reason,
}

pub(super) fn draw(shapes: &Shapes, entries: usize) -> Result<Vec<Member>> {
    let mut members: Vec<_> =
        (0..entries).map(|n| Member::new(shapes, n)).collect::<Result<_>>()?;
    // Stretch the real lists' sizes to the wanted total, carrying the remainders.
    let real: usize = members.iter().map(|member| member.tool_count).sum();
    let wanted = entries * TOOLS_PER_TWO_ENTRIES / 2;
    let mut so_far = 0;
    for member in &mut members {
        let before = so_far * wanted / real.max(1);
        so_far += member.tool_count;
        member.tool_count = so_far * wanted / real.max(1) - before;
    }
    Ok(members)
}

impl Member {
    fn new(shapes: &Shapes, number: usize) -> Result<Self> {
        let dice = Dice(number);
        let subject = dice.pick("subject", &shapes.subjects);
        let (owner, slug) =
            (format!("maker{}", number / 3), format!("{}-mcp", coined_word(number)));
        let repository: RepositoryId = format!("{owner}/{slug}").parse()?;
        let package = |registry| match registry {
            Registry::Npm => PackageId::new(registry, &format!("@{owner}/{slug}")),
            Registry::Pypi => PackageId::new(registry, &slug),
        };
        let tagged = Listing::new(ListingSource::Github, format!("{owner}/{slug}"));
        let mut listings = vec![match dice.roll("source", 4) {
            0 => tagged.clone(),
            1 => Listing {
                packages: vec![ListedPackage::new(package(Registry::Npm)?)],
                ..Listing::new(ListingSource::Npm, format!("@{owner}/{slug}"))
            },
            _ => {
                let mut listing = dice.pick("listing", &shapes.listings).clone();
                listing.name = format!("io.github.{owner}/{slug}");
                (listing.status, listing.subfolder) = (ListingStatus::Active, None);
                listing.packages.truncate(1);
                for listed in &mut listing.packages {
                    listed.id = package(listed.id.registry())?;
                }
                listing.remotes.truncate(usize::from(listing.packages.is_empty()));
                for remote in &mut listing.remotes {
                    remote.url = format!("https://{slug}.example/mcp");
                }
                for form in &mut listing.other_forms {
                    form.identifier = format!("{owner}/{slug}");
                }
                listing
            }
        }];
        if listings[0].source != ListingSource::Github && dice.chance("tagged", 40) {
            listings.push(tagged);
        }
        for listing in &mut listings {
            listing.description = Some(subject.description.clone());
            listing.repository = Some(repository.clone());
        }
        let listed = listings[0].packages.first();
        let package = listed.map(|listed| listed.id.clone());
        let address = listings[0].remotes.first().map(|remote| remote.url.clone());
        let server = package.as_ref().map(PackageId::to_string).or(address);
        let reason = usual_reason(dice, package.is_some());
        let lists = server.is_some() && matches!(reason, Reason::Listed | Reason::NeedsVariable);
        Ok(Self {
            dice,
            slug,
            repository,
            server: server.map(|server| server.parse()).transpose()?,
            package,
            no_setup: listed.is_some_and(|listed| listed.no_setup),
            listings,
            daily_downloads: dice.long_tail("downloads", 8),
            tool_count: if lists { subject.tool_count } else { 0 },
            reason,
            first_tool: subject.first_tool,
            days_between_releases: match dice.roll("pace", 10) {
                0 => Some(7),
                1..=3 => Some(60),
                _ => None,
            },
        })
    }

    pub(super) fn state(&self, day: Day) -> State {
        let release = self.days_between_releases.map_or(0, |days| (day.0 + self.lead(days)) / days);
        let trouble =
            if self.package.is_some() { Reason::InstallTimeout } else { Reason::Unreachable };
        let reason = if self.dice.chance(("trouble", day.0), 1) { trouble } else { self.reason };
        State { release, reason }
    }

    pub(super) fn released_on(&self, release: i32) -> Day {
        Day(self.days_between_releases.map_or(-200, |days| release * days - self.lead(days)))
    }

    /// How long before the first day its first release was.
    fn lead(&self, days_between_releases: i32) -> i32 {
        self.dice.roll("lead", days_between_releases as usize) as i32
    }

    /// No two members share a definition. Every second release rewords a tool, and every eighth
    /// adds one.
    pub(super) fn tools(&self, shapes: &Shapes, release: i32) -> Result<ToolSet> {
        let release = release as usize;
        let real = shapes.tools.iter().cycle().skip(self.first_tool);
        let count = self.tool_count + release / 8;
        let word = self.slug.trim_end_matches("-mcp");
        let prefix =
            if self.dice.chance("prefix", 50) { format!("{word}_") } else { String::new() };
        let tools = real.take(count).enumerate().map(|(at, tool)| {
            let text = |key: &str| tool[key].as_str().unwrap_or_default();
            let edits =
                (1..=release / 2).filter(|edit| edit % self.tool_count.max(1) == at).count();
            let description = format!("{} ({word} API v{})", text("description"), edits + 1);
            let mut tool = tool.clone();
            tool["name"] = json!(prefix.clone() + text("name"));
            tool["description"] = json!(description);
            tool
        });
        Ok(serde_json::from_str(&serde_json::to_string(&tools.collect::<Vec<_>>())?)?)
    }
}

fn usual_reason(dice: Dice, is_package: bool) -> Reason {
    match (is_package, dice.roll("outcome", 100)) {
        (_, 0..65) => Reason::Listed,
        (true, 65..85) => Reason::NeedsVariable,
        (true, 85..95) => Reason::Crashed,
        (true, _) => Reason::InstallFailed,
        (false, 65..90) => Reason::NeedsCredentials,
        (false, _) => Reason::HttpStatus,
    }
}

/// A different pronounceable word for each number.
fn coined_word(number: usize) -> String {
    const CONSONANTS: &[u8] = b"bdfgklmnprstvz";
    const VOWELS: &[u8] = b"aeiou";
    let (mut rest, mut word) = (number, String::new());
    while rest > 0 || word.len() < 6 {
        for letters in [CONSONANTS, VOWELS] {
            word.push(letters[rest % letters.len()].into());
            rest /= letters.len();
        }
    }
    word
}
