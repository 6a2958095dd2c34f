//! One whole probe over one channel: the handshake, the lists, and what they amount to.

use std::time::Duration;

use tokio::time::Instant;
use tooltally_core::{ListResult, Observation, Reason, Transport};

use super::Options;
use super::channel::{Channel, Failure};
use super::handshake::{Agreement, Negotiation, Order};
use super::items::Kind;
use super::lists::{self, List};
use super::session::{Era, Session};

/// How a conversation is to begin.
pub(crate) struct Plan {
    pub order: Order,
    /// When the probe began, which its deadline counts from.
    pub started: Instant,
    /// How long to wait for a handshake once the server has read, if not until the deadline.
    pub restart_after: Option<Duration>,
}

/// How a conversation ended.
pub(crate) struct Ending {
    pub observation: Observation,
    /// Whether `initialize` was sent.
    pub tried_initialize: bool,
    /// What stopped the handshake or the tool list.
    pub cause: Option<Reason>,
}

pub(crate) async fn converse<C: Channel>(channel: &mut C, options: &Options, plan: Plan) -> Ending {
    let mut session = Session::new(channel);
    let mut negotiation = Negotiation::new(plan.order, options);
    let deadline = plan.started + options.allowance();
    let mut agreement = match negotiation.run(&mut session, deadline, plan.restart_after).await {
        Ok(agreement) => agreement,
        Err(failure) => {
            let cause = Some(failure.reason);
            let mut observation = Observation::from(failure);
            observation.warnings = session.warnings;
            return Ending { observation, tried_initialize: negotiation.tried_initialize(), cause };
        }
    };
    let greeted = Instant::now();
    let deadline = deadline.max(greeted + options.grace());
    let tried_initialize = negotiation.tried_initialize();

    // Fetch the tools first and alone, so that another list cannot crash the server before that.
    let mut tools = list_tools(&mut session, &agreement, deadline).await;
    if let (Era::Stateless(revision), None, Some(failure)) =
        (&agreement.era, &tools.items, &tools.failure)
        && !failure.is_about_access()
        && Instant::now() < deadline
        && negotiation.abandon_stateless()
        && let Ok(older) = negotiation.run(&mut session, deadline, Some(options.grace())).await
    {
        session.warn(format!("tools/list failed in revision {revision}: {}", failure.detail));
        tools = list_tools(&mut session, &older, deadline).await;
        agreement = older;
    }

    let cause = tools.failure.as_ref().map(|failure| failure.reason);
    let mut seen = judge(tools, &agreement);
    if !matches!(cause, Some(Reason::Silent | Reason::RateLimited)) {
        list_the_rest(&mut session, &agreement, options, &mut seen).await;
    }
    seen.timings.handshake_ms = (greeted - plan.started).as_millis().try_into().ok();
    seen.timings.list_ms = greeted.elapsed().as_millis().try_into().ok();
    seen.protocol = Some(agreement.revision);
    seen.handshake = Some(agreement.handshake);
    seen.warnings.extend(session.warnings);
    Ending { observation: seen, tried_initialize, cause }
}

fn declares(agreement: &Agreement, kind: Kind) -> bool {
    let capability = &agreement.handshake.capabilities[kind.capability()];
    !capability.is_null() && *capability != false
}

async fn list_tools<C: Channel>(
    session: &mut Session<'_, C>,
    agreement: &Agreement,
    deadline: Instant,
) -> List {
    let mut tools = [List::new(Kind::Tools)];
    // With no capabilities to go by, asking is the only way to know.
    if declares(agreement, Kind::Tools) || !agreement.handshake.capabilities.is_object() {
        lists::fetch(session, &agreement.era, &mut tools, deadline).await;
    }
    let [tools] = tools;
    tools
}

/// The outcome, which the tool list alone decides.
fn judge(tools: List, agreement: &Agreement) -> Observation {
    let (reason, result) = match tools.result() {
        ListResult::Listed => (Reason::Listed, ListResult::Listed),
        ListResult::NotAsked | ListResult::Unsupported if !declares(agreement, Kind::Tools) => {
            (Reason::NoTools, ListResult::NotDeclared)
        }
        ListResult::CutShort => (Reason::ListCutShort, ListResult::CutShort),
        result => (Reason::ListFailed, result),
    };
    let mut seen = Observation::new(reason);
    seen.lists.tools = result;
    if let Some(items) = tools.items {
        seen.set_tools(items.into());
    }
    if let Some(failure) = tools.failure.filter(|_| reason != Reason::NoTools) {
        if failure.is_about_access() {
            seen.set_reason(failure.reason);
        }
        Failure { detail: format!("tools/list: {}", failure.detail), ..failure }.explain(&mut seen);
    }
    seen
}

async fn list_the_rest<C: Channel>(
    session: &mut Session<'_, C>,
    agreement: &Agreement,
    options: &Options,
    seen: &mut Observation,
) {
    let mut wanted = Vec::new();
    for kind in [Kind::Resources, Kind::Prompts, Kind::Templates] {
        if declares(agreement, kind) {
            wanted.push(List::new(kind));
        } else {
            record(seen, List::new(kind), ListResult::NotDeclared);
        }
    }
    // Over Streamable HTTP, each concurrent request would need its own connection.
    let side_by_side = if C::TRANSPORT == Transport::StreamableHttp { 1 } else { 3 };
    let deadline = Instant::now() + options.grace();
    for (turn, lists) in wanted.chunks_mut(side_by_side).enumerate() {
        if session.lost.is_none() {
            // Each turn's deadline is later, so a list that hangs leaves the next one some time.
            let deadline = deadline + options.grace() / 4 * turn as u32;
            lists::fetch(session, &agreement.era, lists, deadline).await;
        }
    }
    for list in wanted {
        if let Some(failure) = &list.failure {
            session.warn(format!("{}: {}", list.kind.method(), failure.detail));
        }
        let result = list.result();
        record(seen, list, result);
    }
}

fn record(seen: &mut Observation, list: List, result: ListResult) {
    match list.kind {
        Kind::Resources => (seen.resources, seen.lists.resources) = (list.items, result),
        Kind::Prompts => (seen.prompts, seen.lists.prompts) = (list.items, result),
        Kind::Templates => {
            (seen.resource_templates, seen.lists.resource_templates) = (list.items, result);
        }
        Kind::Tools => {}
    }
}
