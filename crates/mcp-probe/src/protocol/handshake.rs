//! Finding a revision that both sides speak.
//!
//! There are two eras: `initialize`, and the stateless `server/discover`. One is tried first. The
//! other is sent once the first is refused or is slow, so the wrong order never costs a time-out.

use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;
use tooltally_core::{Handshake, Reason, text::one_line};

use super::channel::{Channel, Failure};
use super::message::{self, RpcError};
use super::session::{CLIENT_INFO, DISCOVER, Era, INITIALIZE, Next, Session};
use super::{Options, Revision, limits};

const STATELESS: Revision = Revision::V2026_07_28;
const NEWEST_INITIALIZED: Revision = Revision::V2025_11_25;
/// How often to look whether a starting server has read its input.
const POLL: Duration = Duration::from_millis(50);

/// Which eras to ask, in which order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    DiscoverFirst,
    InitializeFirst,
    DiscoverOnly,
    InitializeOnly,
}

/// A handshake that succeeded.
pub(super) struct Agreement {
    pub era: Era,
    pub revision: String,
    pub handshake: Handshake,
}

/// Where one era's opening request stands.
enum Ask {
    Barred,
    Unsent,
    Pending(u64),
    Failed(Failure),
}

pub(super) struct Negotiation {
    discover: Ask,
    initialize: Ask,
    discover_first: bool,
    discover_retried: bool,
    /// The revision that `initialize` asks for.
    offer: Revision,
    options: Options,
    advertised: Vec<String>,
}

impl Negotiation {
    pub(super) fn new(order: Order, options: &Options) -> Self {
        let order = match options.protocol {
            Some(pinned) if pinned.is_stateless() => Order::DiscoverOnly,
            Some(_) => Order::InitializeOnly,
            None => order,
        };
        let unless = |barring| if order == barring { Ask::Barred } else { Ask::Unsent };
        Self {
            discover: unless(Order::InitializeOnly),
            initialize: unless(Order::DiscoverOnly),
            discover_first: matches!(order, Order::DiscoverFirst | Order::DiscoverOnly),
            discover_retried: false,
            offer: options.protocol.unwrap_or(NEWEST_INITIALIZED),
            options: *options,
            advertised: Vec::new(),
        }
    }

    /// Whether `initialize` has been sent.
    pub(super) fn tried_initialize(&self) -> bool {
        matches!(self.initialize, Ask::Pending(_) | Ask::Failed(_))
    }

    /// Gives up the stateless era after its handshake, and says whether the other is left.
    pub(super) fn abandon_stateless(&mut self) -> bool {
        self.discover = Ask::Barred;
        if matches!(self.initialize, Ask::Pending(_)) {
            // Its answer may have been passed over while listing.
            self.initialize = Ask::Unsent;
        }
        matches!(self.initialize, Ask::Unsent)
    }

    /// Runs the handshake. With `restart_after`, gives up that long after the server first reads.
    pub(super) async fn run<C: Channel>(
        &mut self,
        session: &mut Session<'_, C>,
        mut deadline: Instant,
        restart_after: Option<Duration>,
    ) -> Result<Agreement, Failure> {
        let allowance = self.options.allowance();
        // `server/discover` can harm an older server, so after `initialize` it is sent late.
        let hedge = if self.discover_first { C::HEDGE.min(allowance / 4) } else { allowance / 2 };
        let mut hedge_at = None;
        loop {
            let is_pending = |ask: &Ask| matches!(ask, Ask::Pending(_));
            if !is_pending(&self.discover)
                && !is_pending(&self.initialize)
                && !self.ask_next(session)
            {
                return Err(self.verdict(None));
            }
            let now = Instant::now();
            if hedge_at.is_none() && session.channel.was_read() {
                hedge_at = Some(now + hedge);
                deadline = restart_after.map_or(deadline, |wait| deadline.min(now + wait));
            }
            let wake = match hedge_at {
                None => now + POLL,
                Some(at) if at > now => at,
                Some(_) => {
                    self.ask_next(session);
                    deadline
                }
            };
            match session.next(wake.min(deadline)).await {
                Next::Answer(id, answer) => {
                    if let Some(agreement) = self.take(session, id, answer) {
                        return Ok(agreement);
                    }
                }
                Next::Lost(failure) => return Err(self.verdict(Some(failure))),
                Next::TimedOut => {}
            }
            if Instant::now() >= deadline {
                let silence = session.stray_error.take().map(Failure::from).unwrap_or_else(|| {
                    let detail = format!("no answer to the handshake in {allowance:?}");
                    Failure::new(Reason::Silent, detail)
                });
                return Err(self.verdict(Some(silence)));
            }
        }
    }

    /// Sends an opening request that has not been sent, if there is one.
    fn ask_next<C: Channel>(&mut self, session: &mut Session<'_, C>) -> bool {
        let initialize_unsent = matches!(self.initialize, Ask::Unsent);
        if matches!(self.discover, Ask::Unsent) && (self.discover_first || !initialize_unsent) {
            self.discover = Ask::Pending(session.request(&Era::Stateless(STATELESS), DISCOVER, ""));
        } else if initialize_unsent {
            let members = format!(
                r#""protocolVersion":"{}","capabilities":{{}},"clientInfo":{CLIENT_INFO}"#,
                self.offer
            );
            self.initialize =
                Ask::Pending(session.request(&Era::Initialized(None), INITIALIZE, &members));
        } else {
            return false;
        }
        true
    }

    fn take<C: Channel>(
        &mut self,
        session: &mut Session<'_, C>,
        id: u64,
        answer: Result<String, Failure>,
    ) -> Option<Agreement> {
        let awaits = |ask: &Ask| matches!(ask, Ask::Pending(asked) if *asked == id);
        if !awaits(&self.discover) && !awaits(&self.initialize) {
            return None;
        }
        if let Err(Failure { error: Some(error), .. }) = &answer {
            self.advertised.extend_from_slice(&error.supported);
        }
        if awaits(&self.discover) {
            match answer.and_then(|result| self.discovered::<C>(&result)) {
                Ok(agreement) => return Some(agreement),
                // A server may refuse the first request only to say which revisions it speaks.
                Err(_) if !self.discover_retried && self.advertises(STATELESS) => {
                    self.discover_retried = true;
                    self.discover = Ask::Unsent;
                }
                Err(failure) => self.discover = Ask::Failed(failure),
            }
        } else {
            match answer.and_then(|result| self.initialized(session, &result)) {
                Ok(agreement) => return Some(agreement),
                Err(failure) => match self.older_offer(&failure) {
                    Some(older) => {
                        self.offer = older;
                        self.initialize = Ask::Unsent;
                    }
                    None => self.initialize = Ask::Failed(failure),
                },
            }
        }
        None
    }

    fn advertises(&self, revision: Revision) -> bool {
        self.advertised.iter().any(|name| name == revision.as_str())
    }

    /// The revision to offer next, when the last was refused rather than countered.
    fn older_offer(&self, failure: &Failure) -> Option<Revision> {
        let error = failure.error.as_ref().filter(|_| self.options.protocol.is_none())?;
        let mut older = Revision::ALL.into_iter().rev().filter(|revision| *revision < self.offer);
        if error.supported.is_empty() {
            older.next().filter(|_| error.message.to_lowercase().contains("version"))
        } else {
            older.find(|revision| self.advertises(*revision))
        }
    }

    fn discovered<C: Channel>(&mut self, result: &str) -> Result<Agreement, Failure> {
        let greeting = Greeting::read(result, DISCOVER)?;
        let supported = greeting.supported_versions.ok_or_else(|| not_a_greeting(DISCOVER))?;
        self.advertised.extend(message::revisions(supported));
        if !self.advertises(STATELESS) {
            let detail = format!("it speaks only {}", self.advertised.join(", "));
            return Err(Failure::new(Reason::HandshakeRefused, detail));
        }
        Ok(self.agree::<C>(Era::Stateless(STATELESS), STATELESS.to_string(), &greeting))
    }

    fn initialized<C: Channel>(
        &mut self,
        session: &mut Session<'_, C>,
        result: &str,
    ) -> Result<Agreement, Failure> {
        let greeting = Greeting::read(result, INITIALIZE)?;
        let named = greeting.protocol_version.and_then(message::string);
        if named.is_none() && greeting.capabilities.is_none() && greeting.server_info.is_none() {
            return Err(not_a_greeting(INITIALIZE));
        }
        let revision = named.as_ref().map_or(self.offer.to_string(), |name| one_line(name, 40));
        let agreement =
            self.agree::<C>(Era::Initialized(Some(revision.clone())), revision.clone(), &greeting);
        let info = &agreement.handshake.server_info;
        for (member, present) in [
            ("protocolVersion", named.is_some()),
            ("capabilities", agreement.handshake.capabilities.is_object()),
            ("serverInfo.name", info["name"].is_string()),
            ("serverInfo.version", info["version"].is_string()),
        ] {
            if !present {
                session.warn_of_strict_clients(&format!("`initialize` gives no `{member}`"));
            }
        }
        if !revision.parse::<Revision>().is_ok_and(|known| !known.is_stateless()) {
            session.warn_of_strict_clients(&format!("`initialize` names revision {revision}"));
        } else if self.options.protocol.is_some() && revision != self.offer.as_str() {
            session.warn(format!("asked for revision {}, it chose {revision}", self.offer));
        }
        session.confirm_initialized(&revision);
        Ok(agreement)
    }

    fn agree<C: Channel>(&self, era: Era, revision: String, greeting: &Greeting) -> Agreement {
        let parse = |raw: Option<&RawValue>| message::value(raw?.get());
        let in_meta = parse(greeting.meta)
            .and_then(|mut meta| Some(meta.get_mut("io.modelcontextprotocol/serverInfo")?.take()));
        let mut revisions = self.advertised.clone();
        revisions.push(revision.clone());
        revisions.sort_unstable();
        revisions.dedup();
        let handshake = Handshake {
            transport: C::TRANSPORT,
            server_info: in_meta.or_else(|| parse(greeting.server_info)).unwrap_or_default(),
            instructions: greeting.instructions.and_then(message::string).map(String::from),
            capabilities: parse(greeting.capabilities).unwrap_or_default(),
            revisions,
        };
        Agreement { era, revision, handshake }
    }

    /// The most informative failure. An older server's refusal of `server/discover` ranks last.
    fn verdict(&self, ending: Option<Failure>) -> Failure {
        let failed = |ask: &Ask| match ask {
            Ask::Failed(failure) => Some(failure.clone()),
            _ => None,
        };
        let (discover, initialize) = (failed(&self.discover), failed(&self.initialize));
        let stateless_only = initialize.as_ref().is_some_and(|failure| {
            failure.code() == Some(RpcError::METHOD_NOT_FOUND) || self.advertises(STATELESS)
        });
        let ranked = match stateless_only {
            true => [discover, initialize, ending],
            false => [initialize, ending, discover],
        };
        let best = ranked.into_iter().flatten().min_by_key(|failure| !failure.is_about_access());
        best.unwrap_or_else(|| Failure::new(Reason::Internal, "no handshake was attempted"))
    }
}

/// The result of either opening request.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Greeting<'a> {
    #[serde(borrow)]
    protocol_version: Option<&'a RawValue>,
    supported_versions: Option<&'a RawValue>,
    capabilities: Option<&'a RawValue>,
    server_info: Option<&'a RawValue>,
    instructions: Option<&'a RawValue>,
    #[serde(rename = "_meta")]
    meta: Option<&'a RawValue>,
}

impl<'a> Greeting<'a> {
    fn read(result: &'a str, method: &str) -> Result<Self, Failure> {
        if result.len() > limits::HANDSHAKE_BYTES {
            return Err(Failure::over_limit("its handshake", limits::HANDSHAKE_BYTES));
        }
        message::object(result).ok_or_else(|| not_a_greeting(method))
    }
}

fn not_a_greeting(method: &str) -> Failure {
    Failure::new(Reason::NotMcp, format!("its answer to `{method}` is not an MCP handshake"))
}
