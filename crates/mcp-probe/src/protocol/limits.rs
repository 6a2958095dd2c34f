//! How much a server may send. Past a limit, that server's probe ends with what it has.

/// Bytes in one line, event or response body, after decompression.
pub const MESSAGE_BYTES: usize = 32 << 20;
/// Bytes of messages in one conversation.
pub const TOTAL_BYTES: usize = 64 << 20;
/// Bytes on stdout that are not MCP.
pub const NOISE_BYTES: usize = 8 << 20;
/// Bytes in the answer to a handshake.
pub const HANDSHAKE_BYTES: usize = 1 << 20;
/// Pages in one list.
pub const PAGES: usize = 2_500;
/// Entries in one list.
pub const ITEMS: usize = 50_000;
/// Levels of nesting in one entry.
pub const ITEM_DEPTH: usize = 100;
/// JSON values in one entry.
pub const ITEM_VALUES: usize = 500_000;
/// Requests from the server that get an answer.
pub const SERVER_REQUESTS: usize = 64;
/// Redirects followed for one request.
pub const REDIRECTS: usize = 10;

/// Bytes that each probe may receive without drawing on [`SHARED_BYTES`].
pub const OWN_BYTES: usize = 256 << 10;
/// Further bytes that all the probes of a process may have received together.
pub const SHARED_BYTES: usize = 64 << 20;
/// How many of the probes that found no room in [`SHARED_BYTES`] start again at once.
pub const LARGE_PROBES: usize = 2;
