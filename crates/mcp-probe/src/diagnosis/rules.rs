//! Loads `rules.toml`. Patterns are compiled on first use, so a server that works pays nothing.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use tooltally_core::Reason;

use super::{Circumstances, Stage};

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    toml::from_str(include_str!("rules.toml")).expect("the tests parse this file")
});

#[derive(Deserialize)]
struct Rules {
    fragments: BTreeMap<String, String>,
    start: Vec<Rule>,
    install: Vec<Rule>,
    script: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub id: String,
    pub reason: Reason,
    pub when: Option<When>,
    pattern: String,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read examples"))]
    pub example: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum When {
    Offline,
    Online,
    Confined,
    Ended,
    Running,
}

pub(super) fn of(stage: Stage) -> &'static [Rule] {
    match stage {
        Stage::Start => &RULES.start,
        Stage::Install => &RULES.install,
        Stage::Script => &RULES.script,
    }
}

impl Rule {
    pub(super) fn applies(&self, to: Circumstances) -> bool {
        self.when.is_none_or(|when| match when {
            When::Offline => !to.network,
            When::Online => to.network,
            When::Confined => to.confined,
            When::Ended => to.ended,
            When::Running => !to.ended,
        })
    }

    pub(super) fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let pattern =
                RULES.fragments.iter().fold(self.pattern.clone(), |pattern, (name, text)| {
                    pattern.replace(&format!("{{{name}}}"), &format!("(?:{text})"))
                });
            // Bytewise, which compiles far faster and lets `\b` fall between a name and CJK text.
            (RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).multi_line(true))
                .build()
                .expect("the tests compile every rule")
        })
    }
}
