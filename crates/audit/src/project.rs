//! The servers in a project's config files, and probing them. The files are untrusted.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use futures_util::{Stream, StreamExt, stream};
use tooltally_core::{Observation, Outcome, Secrets, text::nearest};
use tooltally_mcp_probe::{Prober, ProberOptions};

use crate::config_files;
use crate::error::{Error, NameList, Result};
use crate::subject::{Subject, env_files};

/// Which servers to probe, and what to trust them with. The default is all that the config files in
/// the current folder name, confined, and with placeholders for their credentials.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Config files to read instead.
    pub configs: Vec<PathBuf>,
    /// If any, only the entries with these names.
    pub only: Vec<String>,
    /// Entries to leave out.
    pub except: Vec<String>,
    /// Whether to pass entries their credentials and the variables that they refer to.
    pub with_credentials: bool,
    /// Entries to run unconfined, with the user's rights and environment.
    pub trust: Vec<String>,
}

impl Selection {
    pub(crate) fn includes(&self, name: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|listed| listed == name);
        (self.only.is_empty() || is_in(&self.only)) && !is_in(&self.except)
    }
}

/// Something that a user may want to hear of while an audit runs.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A config file has a problem that did not keep any entry from being read.
    ConfigWarning(&'a Path, &'a str),
    /// A config file was read, and has this many entries.
    ConfigRead(&'a Path, usize),
    /// This many servers are about to be probed.
    Probing(usize),
    /// The server with this name was probed.
    Probed(&'a str, Outcome),
}

/// The selected servers, ready to probe.
pub struct Project {
    pub(crate) subjects: Vec<Subject>,
    pub(crate) selection: Selection,
    /// The names of all its servers, selected or not.
    names: Vec<String>,
    /// Files with credentials, which no confined server may read.
    private: Vec<PathBuf>,
}

impl Project {
    /// A project with no servers yet.
    pub fn new(selection: Selection) -> Self {
        Self { subjects: Vec::new(), selection, names: Vec::new(), private: Vec::new() }
    }

    /// Reads the config files of a selection. It starts nothing.
    pub fn read(selection: Selection, mut on_event: impl FnMut(Event<'_>)) -> Result<Self> {
        let files = config_files::named_or_found(&selection.configs)?;
        let with_credentials = selection.with_credentials;
        let mut project = Self::new(selection);
        let (mut entries, mut names, mut subjects) = (Vec::new(), HashSet::new(), Vec::new());
        for file in files {
            let (as_written, real) = (file.parse(false)?, file.parse(true)?);
            for text in &as_written.warnings {
                on_event(Event::ConfigWarning(&file.path, text));
            }
            on_event(Event::ConfigRead(&file.path, as_written.entries.len()));
            project.private.push(file.path.clone());
            let from_earlier_files = entries.len();
            for (mut written, real) in as_written.entries.into_iter().zip(real.entries) {
                if let Ok(server) = &real.server {
                    project.private.extend(env_files(server, &file.workspace));
                }
                // Projects often repeat one server for each client.
                if entries[..from_earlier_files].contains(&written) {
                    continue;
                }
                entries.push(written.clone());
                if !names.insert(written.name.clone()) {
                    written.name = format!("{} ({})", written.name, file.path.display());
                }
                subjects.push(Subject::of_entry(&file.workspace, written, real, with_credentials));
            }
        }
        project.prepend(subjects);
        Ok(project)
    }

    /// Adds those of these servers that are selected, before the ones that it has.
    pub fn prepend(&mut self, mut subjects: Vec<Subject>) {
        self.names.splice(..0, subjects.iter().map(|subject| subject.name().to_owned()));
        subjects.retain(|subject| self.selection.includes(subject.name()));
        for subject in &mut subjects {
            if self.selection.trust.iter().any(|name| name == subject.name()) {
                subject.trust();
            }
        }
        self.subjects.splice(..0, subjects);
    }

    /// Whether it has no server, selected or not.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The selected servers, in order. It is an error if the selection has a name that none has.
    pub fn subjects(&self) -> Result<&[Subject]> {
        self.check_names(&[]).map(|()| &self.subjects[..])
    }

    /// Probes the selected servers, and returns them in order with their results.
    pub async fn probe(
        &self,
        options: ProberOptions,
        on_event: impl FnMut(Event<'_>),
    ) -> Result<Vec<(&Subject, Observation)>> {
        self.check_names(&[])?;
        let results = self.observe(options, on_event).await.into_iter();
        Ok(results.map(|(subject, seen)| (subject, subject.mask_arguments(seen))).collect())
    }

    /// The selected servers in order, with results whose arguments are not yet masked.
    pub(crate) async fn observe(
        &self,
        options: ProberOptions,
        on_event: impl FnMut(Event<'_>),
    ) -> Vec<(&Subject, Observation)> {
        let prober = self.prober(options);
        let results: BTreeMap<_, _> =
            observe_all(&prober, &self.subjects, on_event).collect().await;
        self.subjects.iter().zip(results.into_values()).collect()
    }

    /// Checks that each name in the selection is that of a server, or one of `others`.
    pub(crate) fn check_names(&self, others: &[&str]) -> Result<()> {
        let known = || self.names.iter().map(String::as_str).chain(others.iter().copied());
        let Selection { only, except, trust, .. } = &self.selection;
        let lists = [(NameList::Only, only), (NameList::Except, except), (NameList::Trust, trust)];
        for (list, names) in lists {
            if let Some(unknown) = names.iter().find(|name| known().all(|known| known != *name)) {
                let nearest = nearest(unknown, known()).map(str::to_owned);
                let name = Secrets::mask_typed(unknown);
                return Err(Error::UnknownName { list, name, nearest });
            }
        }
        Ok(())
    }

    /// A prober whose servers cannot read the config files, or the env files that those name. The
    /// same holds for the current folder's config files, whatever is being probed.
    pub fn prober(&self, mut options: ProberOptions) -> Prober {
        options.hidden.extend_from_slice(&self.private);
        for file in config_files::named_or_found(&[]).unwrap_or_default() {
            let entries = file.parse(true).into_iter().flat_map(|config| config.entries);
            let servers = entries.flat_map(|entry| entry.server);
            options.hidden.extend(servers.flat_map(|server| env_files(&server, &file.workspace)));
        }
        Prober::new(options)
    }
}

/// Probes the subjects side by side. Each result comes as it is ready, with its subject's position.
pub fn probe_all(
    prober: &Prober,
    subjects: &[Subject],
    on_event: impl FnMut(Event<'_>),
) -> impl Stream<Item = (usize, Observation)> {
    observe_all(prober, subjects, on_event)
        .map(|(at, seen)| (at, subjects[at].mask_arguments(seen)))
}

/// The same with the arguments in each result as they were passed, for hashing.
fn observe_all(
    prober: &Prober,
    subjects: &[Subject],
    mut on_event: impl FnMut(Event<'_>),
) -> impl Stream<Item = (usize, Observation)> {
    on_event(Event::Probing(subjects.len()));
    let probe =
        move |position: usize| async move { (position, subjects[position].observe(prober).await) };
    let results = stream::iter(0..subjects.len()).map(probe);
    let results = results.buffer_unordered(prober.requests_in_flight());
    results.inspect(move |(at, seen)| on_event(Event::Probed(subjects[*at].name(), seen.outcome())))
}
