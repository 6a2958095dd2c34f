//! A night's probes, on the schedule that a real census keeps.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;
use tooltally_census::plan::is_sweep_day;
use tooltally_census::store::{Probed, Store};
use tooltally_census::{Family, Handshake, ListResult, Observation, Reason, RosterPlace};
use tooltally_census::{ServerId, Transport};

use super::members::{Member, State};
use super::{Day, LargeCensus, shapes::Shapes, shortcuts::Copier};

/// Entries for each place on the roster: 500 places in a census of 40,000.
const ENTRIES_PER_PLACE: usize = 80;
const BATCH: usize = 512;

/// With a copier, a result that repeats the server's last is copied, unless it is its newest.
pub(super) fn record(
    census: &LargeCensus,
    store: &Store,
    copier: Option<&Copier>,
    day: Day,
) -> Result<()> {
    let servers =
        census.members.iter().filter_map(|member| Some((member, member.server.as_ref()?)));
    let mut servers: Vec<_> = servers.collect();
    servers.sort_by_key(|(member, _)| Reverse((member.no_setup, member.daily_downloads)));
    let places = census.members.len().div_ceil(ENTRIES_PER_PLACE).min(servers.len());
    let roster = (1..).zip(&servers[..places]).map(|(rank, (member, server))| RosterPlace {
        rank,
        server: (*server).clone(),
        weekly_downloads: Some(7 * member.daily_downloads),
    });
    let night = store.begin_night(day.moment(), &roster.collect::<Vec<_>>())?;

    let due = servers.into_iter().enumerate().filter_map(|(at, (member, server))| {
        let families = families(member, server, at < places, day);
        let period = match families.first()? {
            Family::Nightly => return Some((member, server, families)),
            Family::RemoteDaily => 1,
            Family::WeeklySweep | Family::SetupSweep => 7,
        };
        let (last, next) = (day.plus(-period), day.plus(period));
        let is_amid_equals = last >= Day(0)
            && next <= census.today
            && [last, next].map(|day| member.state(day)) == [member.state(day); 2];
        (copier.is_none() || !is_amid_equals).then_some((member, server, families))
    });
    for batch in due.collect::<Vec<_>>().chunks(BATCH) {
        let probed = batch.par_iter().map(|(member, server, families)| {
            Ok(Probed {
                server: (*server).clone(),
                families: families.clone(),
                observed_at: day.moment(),
                observation: observe(&census.shapes, member, member.state(day))?,
            })
        });
        store.record(night, &probed.collect::<Result<Vec<_>>>()?)?;
    }
    store.finish_night(night)?;
    copier.map_or(Ok(()), |copier| copier.fill_night(day))
}

fn families(member: &Member, server: &ServerId, on_roster: bool, day: Day) -> Vec<Family> {
    if member.package.is_none() {
        return vec![Family::RemoteDaily];
    }
    let sweep = if member.no_setup { Family::WeeklySweep } else { Family::SetupSweep };
    let sweep = is_sweep_day(server, day.date()).then_some(sweep);
    on_roster.then_some(Family::Nightly).into_iter().chain(sweep).collect()
}

fn observe(
    shapes: &Shapes,
    member: &Member,
    State { release, reason }: State,
) -> Result<Observation> {
    let mut seen = Observation::new(reason);
    let version = format!("1.{release}.0");
    let mut transport = Transport::StreamableHttp;
    if member.package.is_some() {
        transport = Transport::Stdio;
        seen.version = Some(version.clone());
        seen.published_at = Some(member.released_on(release).moment());
    }
    if reason != Reason::Listed {
        let frame =
            |line| format!("    at start (/install/{}/dist/index.js:{line}:11)\n", member.slug);
        seen.evidence.stderr = (1..=12).map(|n| frame(member.dice.roll(n, 900))).collect();
        seen.detail = Some(reason.meaning().to_owned());
    }
    if reason == Reason::NeedsVariable {
        (seen.conditions.guessed, seen.conditions.variables) = (true, vec!["API_KEY".into()]);
    }
    if matches!(reason, Reason::Listed | Reason::NeedsVariable) {
        seen.set_tools(member.tools(shapes, release)?);
        seen.lists.tools = ListResult::Listed;
        seen.protocol = Some("2025-06-18".into());
        seen.handshake = Some(Handshake {
            transport,
            server_info: json!({ "name": member.slug, "version": version }),
            instructions: None,
            capabilities: json!({ "tools": {} }),
            revisions: seen.protocol.iter().cloned().collect(),
        });
    }
    Ok(seen)
}
