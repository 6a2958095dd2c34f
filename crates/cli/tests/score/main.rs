//! `tooltally score` and `tooltally scan`.

mod scan;
mod score;
