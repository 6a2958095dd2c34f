//! Asks npm, uv or pip about its own settings.

use std::path::Path;

use url::Url;

use super::RegistryError;

/// What a program prints when it succeeds.
pub(super) async fn ask(program: &Path, args: &[&str]) -> Result<String, RegistryError> {
    crate::program::ask(program, args).await.map_err(|how| {
        RegistryError::NotConfigured(format!("`{} {}` {how}", program.display(), args.join(" ")))
    })
}

/// Parses a registry's address. `origin` names the setting, as the text may hold a password.
pub(super) fn address(text: &str, origin: &str) -> Result<Url, RegistryError> {
    Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| RegistryError::NotConfigured(format!("{origin} is not an http(s) URL")))
}

/// An environment variable, unless it is empty.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
