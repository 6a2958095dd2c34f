//! Any output gives a diagnosis that is safe to show, and names only what could be a variable. The
//! first byte sets the stage and the circumstances.

#![no_main]

use tooltally_core::text::is_hidden;
use tooltally_mcp_probe::diagnosis::{Circumstances, Stage, diagnose};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choices, output)) = input.split_first() else { return };
    let stage = [Stage::Start, Stage::Install, Stage::Script][usize::from(choices >> 3) % 3];
    let bit = |place: u8| choices >> place & 1 == 1;
    let circumstances = Circumstances { ended: bit(0), confined: bit(1), network: bit(2) };
    if let Some(found) = diagnose(stage, &String::from_utf8_lossy(output), circumstances) {
        assert!(!found.quote.contains(is_hidden));
        for name in &found.variables {
            assert!(!name.is_empty() && !name.contains(['=', ' ']) && !name.contains(is_hidden));
        }
    }
});
