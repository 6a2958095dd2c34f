//! The turn-taking on one quota of one service.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::Problem;

/// A lane closes at this much trouble in a row: 20 bad answers, or 3 silences.
const TROUBLE_LIMIT: u32 = 20;
const SILENCE: u32 = 7;
/// Past this much, a request is not retried: the fault is not a passing one.
const RETRY_LIMIT: u32 = 8;
const REST: Duration = Duration::from_secs(300);

#[derive(Debug)]
pub(super) struct Lane(Mutex<State>);

#[derive(Debug)]
struct State {
    next_turn: Instant,
    has_refused: bool,
    trouble: u32,
    closed: Option<(Instant, Problem)>,
}

impl Lane {
    pub(super) fn new() -> Self {
        let state =
            State { next_turn: Instant::now(), has_refused: false, trouble: 0, closed: None };
        Self(Mutex::new(state))
    }

    /// Waits for a turn. With `only_after_refusal`, the pace applies only once the service has refused.
    pub(super) async fn turn(
        &self,
        pace: Duration,
        only_after_refusal: bool,
    ) -> Result<(), Problem> {
        loop {
            let next_turn = {
                let (mut state, now) = (self.state(), Instant::now());
                if let Some((_, problem)) = state.closed.as_ref().filter(|(end, _)| now < *end) {
                    return Err(problem.clone());
                }
                if now >= state.next_turn {
                    if state.has_refused || !only_after_refusal {
                        state.next_turn = now + pace;
                    }
                    return Ok(());
                }
                state.next_turn
            };
            sleep_until(next_turn).await;
        }
    }

    /// Gives no turn for a while. Past `max_wait`, requests fail rather than wait.
    pub(super) fn hold(&self, wait: Duration, max_wait: Duration) {
        let mut state = self.state();
        state.has_refused = true;
        if wait > max_wait {
            state.closed = Some((Instant::now() + wait, Problem::RateLimited { wait }));
        } else {
            state.next_turn = state.next_turn.max(Instant::now() + wait);
        }
    }

    pub(super) fn close(&self, problem: Problem) {
        self.state().closed.replace((Instant::now() + REST, problem));
    }

    pub(super) fn succeeded(&self) {
        self.state().trouble = 0;
    }

    /// Notes a failed attempt, and returns whether the lane is healthy enough to repeat it.
    pub(super) fn failed(&self, problem: &Problem) -> bool {
        let is_silence = matches!(problem, Problem::TimedOut | Problem::Unreachable(_));
        let trouble = {
            let mut state = self.state();
            state.trouble += if is_silence { SILENCE } else { 1 };
            state.trouble
        };
        if trouble >= TROUBLE_LIMIT {
            self.close(problem.clone());
        }
        trouble < if is_silence { TROUBLE_LIMIT } else { RETRY_LIMIT }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
