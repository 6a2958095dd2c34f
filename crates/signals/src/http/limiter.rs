//! The rate limiter and circuit breaker for one quota of one service.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::{Problem, lock};

/// The breaker trips at this failure score: 20 bad answers in a row, or 3 requests with no answer.
const TRIP_SCORE: u32 = 20;
const NO_ANSWER_SCORE: u32 = 7;
/// From this score on, a bad answer is not retried, since the fault is unlikely to be transient.
const NO_RETRY_SCORE: u32 = 8;
const COOLDOWN: Duration = Duration::from_secs(300);

#[derive(Debug, Default)]
pub(super) struct Limiter(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    next_turn: Option<Instant>,
    has_refused: bool,
    failure_score: u32,
    /// Until this moment, requests fail at once with this problem.
    tripped: Option<(Instant, Problem)>,
}

impl Limiter {
    /// Waits for a turn. With `only_after_refusal`, the pace applies only once the service has refused.
    pub(super) async fn turn(
        &self,
        pace: Duration,
        only_after_refusal: bool,
    ) -> Result<(), Problem> {
        loop {
            let next_turn = {
                let (mut state, now) = (lock(&self.0), Instant::now());
                if let Some((_, problem)) = state.tripped.as_ref().filter(|(end, _)| now < *end) {
                    return Err(problem.clone());
                }
                let Some(next_turn) = state.next_turn.filter(|turn| now < *turn) else {
                    if state.has_refused || !only_after_refusal {
                        state.next_turn = Some(now + pace);
                    }
                    return Ok(());
                };
                next_turn
            };
            sleep_until(next_turn).await;
        }
    }

    /// Gives no turn for a while. Past `max_wait`, requests fail rather than wait.
    pub(super) fn hold(&self, wait: Duration, max_wait: Duration) {
        let mut state = lock(&self.0);
        state.has_refused = true;
        if wait > max_wait {
            state.tripped = Some((Instant::now() + wait, Problem::RateLimited { wait }));
        } else {
            state.next_turn = state.next_turn.max(Some(Instant::now() + wait));
        }
    }

    pub(super) fn trip(&self, problem: Problem) {
        lock(&self.0).tripped = Some((Instant::now() + COOLDOWN, problem));
    }

    pub(super) fn succeeded(&self) {
        lock(&self.0).failure_score = 0;
    }

    /// Records a failed attempt, and returns whether it may be retried.
    pub(super) fn failed(&self, problem: &Problem) -> bool {
        let no_answer = matches!(problem, Problem::TimedOut | Problem::Unreachable(_));
        let mut state = lock(&self.0);
        state.failure_score += if no_answer { NO_ANSWER_SCORE } else { 1 };
        if state.failure_score >= TRIP_SCORE {
            state.tripped = Some((Instant::now() + COOLDOWN, problem.clone()));
        }
        state.failure_score < if no_answer { TRIP_SCORE } else { NO_RETRY_SCORE }
    }
}
