//! How the stages reach outside services, and the check that they can.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use tooltally_census::Source;
use tooltally_mcp_probe::Prober;
use tooltally_signals::online::{self, Check};
use tooltally_signals::{Config, Token};

use crate::probing;
use crate::{clock, output, settings::Settings};

static TOKEN: LazyLock<Option<Token>> = LazyLock::new(|| {
    let text = std::env::var("GITHUB_TOKEN").unwrap_or_default();
    let token = Token::new(&text);
    if token.is_none() && !text.trim().is_empty() {
        output::warning("GITHUB_TOKEN holds characters that no token has, so it is not used");
    }
    token
});

/// The settings, the token, and those of the `registries` that npm and uv are configured to use.
pub async fn config(settings: &Settings, registries: &[Source]) -> Result<Config> {
    let mut config = Config {
        contact: settings.contact.clone(),
        github_token: TOKEN.clone(),
        endpoints: settings.endpoints.clone(),
        disabled: settings.signals.disable.clone(),
        ..Config::default()
    };
    let must_look_up = |registry| {
        registries.contains(&registry) && !settings.endpoints.named.contains_key(&registry)
    };
    // A registry that cannot be looked up has no address, which its own requests then report.
    let prober = Prober::new(probing::options()?);
    if must_look_up(Source::NpmRegistry)
        && let Ok(npm) = prober.installer().npm().settings().await.cloned()
    {
        config.npm_route = Some(Arc::new(move |name| {
            let registry = npm.registry_for(name).ok()?;
            let folder =
                registry.join(&format!("{}/", registry.path().trim_end_matches('/'))).ok()?;
            Some((registry, npm.authorization(&folder)))
        }));
    }
    if must_look_up(Source::PythonIndex)
        && let Ok([.., simple]) = prober.installer().python_index().addresses().await
    {
        let mut root = simple.clone();
        root.set_path(simple.path().trim_end_matches('/').trim_end_matches("/simple"));
        config.endpoints.named.insert(Source::PythonIndex, root);
    }
    Ok(config)
}

/// Tries each client with one request.
pub async fn check(settings: &Settings) -> Result<Vec<Check>> {
    let config = config(settings, &[Source::NpmRegistry, Source::PythonIndex]).await?;
    Ok(online::check(config, clock::now()?).await)
}
