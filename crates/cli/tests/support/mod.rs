//! What the command's tests share. Each test binary uses a part of it.
#![allow(dead_code)]

pub mod npm_registry;
mod project;
pub mod python_index;
pub mod real;
pub mod remotes;
pub mod secrets;

pub use project::*;
