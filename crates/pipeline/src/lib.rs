#![doc = include_str!("../README.md")]

mod backfill;
mod error;
mod folder;
pub mod settings;
mod stages;
mod worker;

pub use error::Error;
pub use folder::{Folder, Intent};
pub use settings::Settings;
pub use stages::Pipeline;
pub use worker::{Event, Worker, WorkerOptions};
