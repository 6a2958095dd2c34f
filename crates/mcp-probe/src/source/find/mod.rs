//! Finds the tools that a package declares, and weighs the evidence for each.

mod definition;
mod registrations;
mod shapes;
mod verdict;

use tooltally_core::SourceList;

use super::code::{ExprId, Symbol};
use super::flow::{Flow, Value};
use super::package::Package;

/// Steps for one place in the code. A loop that registers thousands of tools needs the most.
const STEPS_PER_SITE: usize = 4_000_000;
const STEPS_PER_PACKAGE: usize = 20_000_000;
/// What each place still gets after that, which is enough for a name that is written there.
const LAST_STEPS: usize = 200;
const STEPS_PER_DESCRIPTION: usize = 10_000;

/// Why something is taken for a tool, the best reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It reaches a framework's registration call, or the answer to `tools/list`.
    Registered,
    /// It has a name and an `inputSchema`, as only tools do.
    Defined,
    /// It looks like a tool. That counts only where registrations could not be followed.
    Resembles,
    /// It is registered as something else.
    NotATool,
}

#[derive(Debug, Clone, Copy)]
struct Registration {
    name: Symbol,
    /// The literal that the name is, or is built from.
    origin: ExprId,
    description: Option<Symbol>,
    evidence: Evidence,
}

struct Finder<'p> {
    flow: Flow<'p>,
    findings: Vec<Registration>,
    /// Registrations with a name that is not fixed in the source.
    unresolved: Vec<ExprId>,
    /// Whether a registration led to no name at all, so that its tools may have been missed.
    has_dead_end: bool,
    steps_left: usize,
}

pub(super) fn tools(package: Package) -> SourceList {
    let sites = package.code.sites.clone();
    let mut finder = Finder {
        flow: Flow::new(package),
        findings: Vec::new(),
        unresolved: Vec::new(),
        has_dead_end: false,
        steps_left: STEPS_PER_PACKAGE,
    };
    sites.iter().for_each(|&site| finder.look(site, Finder::registration));
    sites.iter().for_each(|&site| finder.look(site, Finder::shape));
    finder.verdict()
}

impl Finder<'_> {
    fn look(&mut self, site: ExprId, examine: fn(&mut Self, ExprId)) {
        let steps = self.steps_left.clamp(LAST_STEPS, STEPS_PER_SITE);
        self.flow.fuel = steps;
        examine(self, site);
        self.steps_left = self.steps_left.saturating_sub(steps - self.flow.fuel);
    }

    /// Whether every registration was followed to its names, so that nothing else need be.
    fn is_settled(&self) -> bool {
        self.unresolved.is_empty()
            && !self.has_dead_end
            && self.findings.iter().any(|found| found.evidence == Evidence::Registered)
    }

    /// Records each name that `ask` gives, in each context. Returns whether any was unknown.
    fn collect(
        &mut self,
        evidence: Evidence,
        ask: impl Fn(&mut Flow) -> Vec<definition::Named>,
    ) -> bool {
        let mut is_open = false;
        let findings = &mut self.findings;
        self.flow.in_each_context(&|flow| ask(flow), &mut |flow, names| {
            for named in names {
                match named.name {
                    Value::Text(name, origin) => {
                        let description = flow.with_fuel(STEPS_PER_DESCRIPTION, |flow| {
                            definition::description(flow, named.details)
                        });
                        findings.push(Registration { name, origin, description, evidence });
                    }
                    other => is_open |= other == Value::Unknown,
                }
            }
        });
        is_open || self.flow.fuel == 0
    }
}
