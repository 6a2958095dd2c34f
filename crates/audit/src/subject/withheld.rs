//! Keeping an entry's credentials from its server, and telling whether that made it fail.

use tooltally_core::{Observation, Reason, ToolSet, holds_a_credential};
use tooltally_core::{client_config::Server, launch::Launch};
use tooltally_mcp_probe::placeholder::{self, changes_what_runs, fill_references, value_for};
use tooltally_mcp_probe::{Prober, Request};

/// How what a server was given differs from what its client would give it.
#[derive(Default)]
pub(super) struct Withheld {
    /// The name and placeholder of each variable or header that was replaced.
    placeholders: Vec<(String, String)>,
    /// Whether something else is missing or made up, such as an argument or an env file.
    other: bool,
}

impl Withheld {
    /// Replaces each value that looks like a credential, and each that comes from outside the file.
    pub(super) fn withhold_credentials(written: &mut Server, real: &Server) -> Self {
        let mut withheld = Self::default();
        let unresolved = written.unresolved.clone();
        let is_private = |name: &str, value: &str| {
            holds_a_credential(name, value) || fill_references(value, &unresolved) != value
        };
        // A placeholder in one of these would break the runtime itself.
        let before = written.env.len();
        written.env.retain(|name, value| !(changes_what_runs(name) && is_private(name, value)));
        let mut replace = |name: &String, value: &mut String| {
            if is_private(name, value) {
                *value = if name.eq_ignore_ascii_case("authorization") {
                    format!("Bearer {}", value_for("token", None))
                } else {
                    value_for(name, None)
                };
                withheld.placeholders.push((name.clone(), value.clone()));
            }
        };
        written.env.iter_mut().for_each(|(name, value)| replace(name, value));
        if let Launch::Remote { headers, .. } = &mut written.launch {
            headers.iter_mut().for_each(|(name, value)| replace(name, value));
        }
        let differs = |(name, value): (&String, &String)| {
            written.env.get(name) != Some(value) && !withheld.replaces(name)
        };
        let other_arguments = match (&written.launch, &real.launch) {
            (Launch::Remote { url, .. }, Launch::Remote { url: real, .. }) => url != real,
            (written, real) => written != real,
        };
        withheld.other =
            written.env.len() < before || other_arguments || real.env.iter().any(differs);
        withheld
    }

    /// Gives a made-up value to each reference that has none.
    pub(super) fn fill_references(&mut self, server: &mut Server) {
        let mut fill = |name: Option<&String>, text: &mut String| {
            let filled = fill_references(text, &server.unresolved);
            if filled != *text {
                self.placeholders.extend(name.map(|name| (name.clone(), filled.clone())));
                self.other |= name.is_none();
                *text = filled;
            }
        };
        server.env.iter_mut().for_each(|(name, value)| fill(Some(name), value));
        match &mut server.launch {
            Launch::Package(package) => package.args.iter_mut().for_each(|arg| fill(None, arg)),
            Launch::Local { args, .. } => args.iter_mut().for_each(|arg| fill(None, arg)),
            Launch::Remote { url, headers, .. } => {
                headers.iter_mut().for_each(|(name, value)| fill(Some(name), value));
                if let Some(at) = url.find('?') {
                    let mut query = url.split_off(at);
                    fill(None, &mut query);
                    *url += &query;
                }
            }
            Launch::Image { .. } => {}
        }
    }

    /// Whether the server got exactly what its client would give it.
    pub(super) fn is_empty(&self) -> bool {
        self.placeholders.is_empty() && !self.other
    }

    /// What a server is given that is not made up.
    pub(super) fn without_placeholders(&self, server: &Server) -> Server {
        let mut server = server.clone();
        server.env.retain(|name, _| !self.replaces(name));
        if let Launch::Remote { headers, .. } = &mut server.launch {
            headers.retain(|(name, _)| !self.replaces(name));
        }
        server
    }

    fn replaces(&self, name: &str) -> bool {
        self.placeholders.iter().any(|(replaced, _)| replaced == name)
    }

    /// Probes the server, and tells its own failures from those that placeholders cause.
    pub(super) async fn probe(&self, prober: &Prober, request: &Request) -> Observation {
        let seen = prober.probe(request).await;
        let control = match self.control(request, &seen) {
            Some(request) => Some(Box::pin(prober.probe(&request)).await),
            None => None,
        };
        self.judge(seen, control)
    }

    /// A control experiment: the same request without the placeholders, if they may be why the
    /// server gave no tools.
    fn control(&self, request: &Request, seen: &Observation) -> Option<Request> {
        let is_in_doubt = match seen.reason {
            Reason::NeedsCredentials | Reason::HandshakeRefused | Reason::HttpStatus => true,
            Reason::Crashed => !placeholder::is_a_fault_in_code(seen),
            Reason::Listed => seen.tools.as_ref().is_some_and(ToolSet::is_empty),
            _ => false,
        };
        let mut request =
            (is_in_doubt && !self.placeholders.is_empty()).then(|| request.clone())?;
        match &mut request {
            Request::Package { start, .. } | Request::Command { start, .. } => {
                start.env.retain(|name, _| !self.replaces(name));
            }
            Request::Remote(remote) => remote.headers.retain(|(name, _)| !self.replaces(name)),
        }
        Some(request)
    }

    /// Decides whether a failure is the server's own, given the result of the [`Self::control`].
    fn judge(&self, mut seen: Observation, control: Option<Observation>) -> Observation {
        use Reason::*;
        let recurs = match control {
            // A server for which a setting is optional may refuse a made-up one.
            Some(control) if is_better(&control, &seen) => return control,
            Some(control) => control.reason == seen.reason && wording(&control).eq(wording(&seen)),
            None => false,
        };
        let could_be_a_value =
            matches!(seen.reason, Crashed | Exited | Silent | HandshakeRefused | HttpStatus);
        let is_its_own = placeholder::is_a_fault_in_code(&seen)
            || recurs && !self.other && !placeholder::may_explain(&self.placeholders, &seen);
        if could_be_a_value && !self.is_empty() && !is_its_own {
            seen.set_reason(NeedsSetting);
        }
        seen
    }
}

fn is_better(control: &Observation, seen: &Observation) -> bool {
    let has_tools = control.unaided_tools().is_some_and(|tools| !tools.is_empty());
    control.outcome().answered() && (has_tools || !seen.outcome().answered())
}

/// The words of a failure's cause, without times and ids, which differ from start to start.
fn wording(seen: &Observation) -> impl Iterator<Item = &str> {
    let words = seen.detail.iter().flat_map(|detail| detail.split_whitespace());
    words.filter(|word| !word.contains(char::is_numeric))
}
