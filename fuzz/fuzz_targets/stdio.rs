//! Any bytes on a server's stdout give a result that is safe to show, reads back, and does not
//! depend on how the bytes were cut. The first byte sets the size of the cuts.

#![no_main]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::runtime::{Builder, Runtime};
use tooltally_core::{Observation, text::is_hidden};
use tooltally_mcp_probe::Options;
use tooltally_mcp_probe::protocol::stdio::{Opening, exchange};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
});
static NULL: LazyLock<File> = LazyLock::new(|| File::open("/dev/null").unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&size, bytes)) = input.split_first() else { return };
    let whole = observe(bytes, bytes.len().max(1));
    let mut shown = whole.detail.iter().chain(&whole.protocol).chain(&whole.warnings);
    assert!(shown.all(|text| !text.contains(is_hidden)));
    let json = serde_json::to_string(&whole).unwrap();
    assert!(!json.contains('\n'));
    assert_eq!(serde_json::from_str::<Observation>(&json).unwrap().tools, whole.tools);

    // Warnings may differ, since noise after the last answer is seen only if it came with it.
    let cut = observe(bytes, usize::from(size) + 1);
    assert_eq!((cut.reason, cut.tools, cut.lists), (whole.reason, whole.tools, whole.lists));
});

fn observe(bytes: &[u8], size: usize) -> Observation {
    let (stdout, options) = (Chunks(bytes.chunks(size)), Options::default());
    RUNTIME.block_on(exchange(stdout, Discard, &options, Opening::Discover)).observation
}

struct Chunks<'a>(std::slice::Chunks<'a, u8>);

impl AsyncRead for Chunks<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        to: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        to.put_slice(self.0.next().unwrap_or_default());
        Poll::Ready(Ok(()))
    }
}

struct Discard;

impl AsFd for Discard {
    fn as_fd(&self) -> BorrowedFd<'_> {
        NULL.as_fd()
    }
}

impl AsyncWrite for Discard {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
