//! A server's tools, resources and prompts, and how they came to be known.

use askama::Template;
use tooltally_census::text::one_line;
use tooltally_census::{ListResult, ServerId, SourceList, report::ShownTools, store::Dated};

use crate::{figures as f, markup::clip, tools::ToolView};

const MAX_TOOLS: usize = 5_000;
const MAX_OFFERED: usize = 200;
const MAX_INSTRUCTIONS_CHARS: usize = 4_000;
/// A shorter list needs no filter.
const FILTER_FROM: usize = 12;

#[derive(Template, Default)]
#[template(path = "server/inventory.html")]
pub(super) struct Inventory {
    /// Where the list is from. With no list, nothing.
    origin: Option<String>,
    /// What a reader must know before trusting it: a heading and a sentence.
    cautions: Vec<(&'static str, String)>,
    total: usize,
    tools: Vec<ToolView>,
    /// Each other list's name, length and first items.
    offered: Vec<(&'static str, usize, Vec<ToolView>)>,
    instructions: String,
}

impl Inventory {
    pub(super) fn new(shown: Option<&ShownTools<'_>>) -> Self {
        match shown {
            None => Self::default(),
            Some(ShownTools::FromSource(list)) => Self::from_source(list),
            Some(ShownTools::Listed { server, observation, tools, tokens, match_rules }) => {
                let views = tools.tools().take(MAX_TOOLS).enumerate().map(|(at, tool)| {
                    let view = ToolView::listed(&tool, tokens.get(at).copied().map(u64::from));
                    if *match_rules { view.with_rule_matches(&tool) } else { view }
                });
                let listed = Self::listed(server, observation);
                Self { total: tools.len(), tools: views.collect(), ..listed }
            }
        }
    }

    fn from_source(list: &SourceList) -> Self {
        let more = if list.incomplete { " It may have more, which could not be read." } else { "" };
        let caution =
            format!("The package declares these tools; no running server has listed them.{more}");
        Self {
            origin: Some(format!("Read from version {}", one_line(&list.version, 40))),
            cautions: vec![("From source", caution)],
            total: list.tools.len(),
            tools: list.tools.iter().take(MAX_TOOLS).map(ToolView::from_source).collect(),
            ..Self::default()
        }
    }

    fn listed(server: &ServerId, Dated { night, observation: seen, .. }: &Dated) -> Self {
        let mut cautions = Vec::new();
        if seen.conditions.guessed {
            let given = match one_line(&seen.conditions.variables.join(", "), 300) {
                names if names.is_empty() => "documented arguments".to_owned(),
                names => format!("made-up values for {names}"),
            };
            let caution = format!("It was given {given}. With real settings its tools may differ.");
            cautions.push(("Listed with placeholders", caution));
        }
        if seen.lists.tools == ListResult::CutShort {
            cautions.push(("Cut short", "Only part of the list came back.".to_owned()));
        }
        let lists = [
            ("Resources", &seen.resources),
            ("Resource templates", &seen.resource_templates),
            ("Prompts", &seen.prompts),
        ];
        let offered = lists.into_iter().filter_map(|(name, items)| {
            let items = items.as_ref().filter(|items| !items.is_empty())?;
            let views = items.iter().take(MAX_OFFERED).map(ToolView::offered);
            Some((name, items.len(), views.collect()))
        });
        let lister = seen.version.as_deref().map(|version| format!("version {version}"));
        let lister = one_line(lister.as_deref().unwrap_or(server.as_str()), 60);
        let instructions = seen.handshake.as_ref().and_then(|said| said.instructions.as_deref());
        Self {
            origin: Some(format!("Listed by {lister} on {}", f::day(night))),
            cautions,
            offered: offered.collect(),
            instructions: clip(instructions.unwrap_or_default(), MAX_INSTRUCTIONS_CHARS),
            ..Self::default()
        }
    }
}
