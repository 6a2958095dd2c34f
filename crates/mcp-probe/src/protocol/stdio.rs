//! The conversation over a process's standard streams, one message a line.

use std::collections::VecDeque;
use std::os::fd::AsFd;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::Instant;
use tooltally_core::{Observation, Outcome, Reason, Transport, text::one_line};

use super::channel::{Channel, Event, Failure, Outgoing};
use super::conversation::{Ending, Plan, converse};
use super::handshake::Order;
use super::message::{self, Message};
use super::{Excerpt, Options, Revision, limits};

/// How long to wait for a handshake after a server has read `server/discover`, before a restart.
const RESTART_AFTER: Duration = Duration::from_secs(2);
const READ_BYTES: usize = 64 << 10;

/// How to greet a process that has just started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Opening {
    /// `server/discover`, then `initialize`. Only this opening can call for a restart.
    #[default]
    Discover,
    /// `initialize`, then `server/discover` if that is refused.
    Initialize,
    /// `server/discover` alone, for a server that `initialize` brought down.
    DiscoverOnly,
}

/// What came of one start of a process.
#[derive(Debug)]
pub struct Exchange {
    /// The result, judged from stdout alone.
    pub observation: Observation,
    /// Set when the opening may have caused the failure: start the server again and use this one.
    pub restart_with: Option<Opening>,
}

/// Greets a running server and fetches its lists. The caller owns the process and its stderr.
///
/// `stdin` should be the pipe itself: whether the server has read from it tells a slow start from
/// a server that choked on the opening.
pub async fn exchange(
    stdout: impl AsyncRead + Unpin + Send,
    stdin: impl AsyncWrite + AsFd + Unpin + Send,
    options: &Options,
    opening: Opening,
) -> Exchange {
    let may_restart = opening == Opening::Discover && options.protocol.is_none();
    let plan = Plan {
        order: match opening {
            Opening::Discover => Order::DiscoverFirst,
            Opening::Initialize => Order::InitializeFirst,
            Opening::DiscoverOnly => Order::DiscoverOnly,
        },
        started: Instant::now(),
        restart_after: may_restart.then_some(RESTART_AFTER),
    };
    let mut pipes =
        Pipes { stdout, stdin, outbox: Vec::new(), written: 0, lines: Lines::default() };
    let Ending { mut observation, cause, tried_initialize } =
        converse(&mut pipes, options, plan).await;

    let stateless = observation.protocol.as_deref() == Some(Revision::V2026_07_28.as_str());
    let opening_suspected = match observation.outcome() {
        Outcome::NoAnswer => pipes.was_read(),
        Outcome::Partial => {
            observation.tools.is_none() && stateless && cause != Some(Reason::Silent)
        }
        _ => false,
    };
    let Lines { mut noise, unfinished, .. } = pipes.lines;
    if observation.handshake.is_none() {
        noise.push(&unfinished);
    }
    observation.evidence.stdout = noise.text();
    if observation.handshake.is_some() && noise.seen() > 0 {
        observation.warnings.push(format!(
            "it writes to stdout what is not MCP, which breaks strict clients: {}",
            one_line(&observation.evidence.stdout, 80)
        ));
    }
    let next = match stateless && tried_initialize && cause == Some(Reason::Exited) {
        true => Opening::DiscoverOnly,
        false => Opening::Initialize,
    };
    Exchange { observation, restart_with: (may_restart && opening_suspected).then_some(next) }
}

struct Pipes<R, W> {
    stdout: R,
    stdin: W,
    outbox: Vec<u8>,
    written: u64,
    lines: Lines,
}

impl<R, W> Channel for Pipes<R, W>
where
    R: AsyncRead + Unpin + Send,
    W: AsyncWrite + AsFd + Unpin + Send,
{
    const TRANSPORT: Transport = Transport::Stdio;
    const HEDGE: Duration = Duration::from_millis(250);

    fn send(&mut self, message: Outgoing) {
        self.outbox.extend(message.json.as_bytes());
        self.outbox.push(b'\n');
    }

    async fn receive(&mut self) -> Result<Event, Failure> {
        loop {
            if let Some(message) = self.lines.messages.pop_front() {
                return Ok(Event::Message(message));
            }
            self.lines.check()?;
            let known = self.lines.unfinished.len();
            self.lines.unfinished.reserve(READ_BYTES);
            // Read and write at once, or a server that writes before it reads could deadlock.
            tokio::select! {
                biased;
                written = self.stdin.write(&self.outbox), if !self.outbox.is_empty() => match written {
                    Ok(count @ 1..) => {
                        self.outbox.drain(..count);
                        self.written += count as u64;
                    }
                    // It has closed its input, but its remaining output is still read.
                    _ => self.outbox.clear(),
                },
                read = self.stdout.read_buf(&mut self.lines.unfinished) => match read {
                    Ok(1..) => self.lines.split(known),
                    _ => self.lines.close(),
                },
            }
        }
    }

    fn was_read(&self) -> bool {
        rustix::io::ioctl_fionread(&self.stdin).unwrap_or(0) < self.written
    }
}

/// Sorts a stream into messages and noise.
#[derive(Default)]
struct Lines {
    unfinished: Vec<u8>,
    messages: VecDeque<Message>,
    noise: Excerpt,
    /// Bytes of blank lines before any noise. They earn no warning, but count towards its limit.
    blank: usize,
    closed: bool,
}

impl Lines {
    /// Takes out every whole line. The first `known` bytes hold no line break.
    fn split(&mut self, known: usize) {
        let mut bytes = std::mem::take(&mut self.unfinished);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &bytes[known..]) {
            self.sort(&bytes[start..=known + end]);
            start = known + end + 1;
        }
        bytes.drain(..start);
        self.unfinished = bytes;
    }

    fn close(&mut self) {
        let last = std::mem::take(&mut self.unfinished);
        self.sort(&last);
        self.closed = true;
    }

    fn sort(&mut self, line: &[u8]) {
        let mut messages = message::read(line);
        if messages.is_empty() {
            // A prompt or progress mark with no line break ends up in front of the next message.
            let start = memchr::memmem::find(line, b"{\"").filter(|start| *start > 0);
            messages = start.map(|start| message::read(&line[start..])).unwrap_or_default();
            let noise = start.filter(|_| !messages.is_empty()).map_or(line, |start| &line[..start]);
            if self.noise.seen() > 0 || !noise.trim_ascii().is_empty() {
                self.noise.push(noise);
            } else {
                self.blank += noise.len();
            }
        }
        self.messages.extend(messages);
    }

    fn check(&self) -> Result<(), Failure> {
        if self.closed {
            Err(Failure::new(Reason::Exited, "it ended without answering"))
        } else if self.unfinished.len() > limits::MESSAGE_BYTES {
            Err(Failure::over_limit("a line", limits::MESSAGE_BYTES))
        } else if self.noise.seen() + self.blank > limits::NOISE_BYTES {
            Err(Failure::over_limit("output that is not MCP", limits::NOISE_BYTES))
        } else {
            Ok(())
        }
    }
}
