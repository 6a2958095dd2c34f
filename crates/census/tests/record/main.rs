//! Publishing and verification, on real stores and folders.
#![cfg(feature = "report")]

mod exchange;
mod fixture;
mod history;
mod verify;
mod versions;
