//! The published record, as `run`, `publish` and `verify` make and check it.

mod commands;
mod fortnight;
