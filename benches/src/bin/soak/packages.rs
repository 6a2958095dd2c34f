//! The soak's packages. Each writes to its scratch folder, and every tenth misbehaves.

use std::collections::BTreeMap;

use anyhow::Result;
use tooltally_census::{Outcome, ServerId};
use tooltally_test_support::npm_registry::{NpmRegistry, Package, tool};

/// The name of the file that each server leaves.
pub(crate) const LITTER: &str = "soak-litter";

const SERVE: &str = r#"require("./server.cjs").serve(() => require("./tools.json"));"#;
const FAULTS: [(&str, Outcome); 4] = [
    ("throw new TypeError('broken');", Outcome::NoAnswer),
    ("setInterval(() => {}, 1000);", Outcome::NoAnswer),
    ("for (;;) try { fs.writeSync(1, 'x'.repeat(65536)); } catch {}", Outcome::NoAnswer),
    (
        r#"require("child_process").spawn(process.execPath,
            ["-e", "setInterval(() => {}, 1000)", __filename], { detached: true, stdio: "ignore" });
        require("./server.cjs").serve(() => []);"#,
        Outcome::Worked,
    ),
];

/// Starts a registry of `count` packages, and says what each should give.
pub(crate) fn start(count: usize) -> Result<(NpmRegistry, BTreeMap<ServerId, Outcome>)> {
    let (npm, mut expected) = (NpmRegistry::start(), BTreeMap::new());
    for number in 0..count {
        let name = format!("soak-{number}");
        let (script, outcome) = match number % 10 {
            9 => FAULTS[number / 10 % FAULTS.len()],
            _ => (SERVE, Outcome::Worked),
        };
        let script = format!("const fs = require('fs'); fs.writeFileSync('{LITTER}', '');{script}");
        let tools: Vec<_> = (0..15).map(|n| tool(&format!("tool_{n}"), &name)).collect();
        let tools = serde_json::to_string(&tools)?;
        npm.publish(&Package::script(&name, "1.0.0", &script).file("tools.json", &tools));
        expected.insert(format!("npm:{name}").parse()?, outcome);
    }
    Ok((npm, expected))
}
