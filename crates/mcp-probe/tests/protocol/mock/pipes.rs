//! A scripted server behind real pipes.

use futures_util::stream::{self, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe::{Receiver, Sender, pipe};
use tooltally_mcp_probe::Options;
use tooltally_mcp_probe::protocol::stdio::{Exchange, Opening, exchange};

use super::{Act, Call, Chunks, Server, endless};

/// One start of a server.
pub(crate) async fn start(server: &Server, options: &Options, opening: Opening) -> Exchange {
    start_with(|input, output| serve(server.clone(), input, output), options, opening).await
}

/// One start of whatever `process` does with its input and output.
pub(crate) async fn start_with<F: Future<Output = ()> + Send + 'static>(
    process: impl FnOnce(Receiver, Sender) -> F,
    options: &Options,
    opening: Opening,
) -> Exchange {
    let ((stdin, input), (output, stdout)) = (pipe().unwrap(), pipe().unwrap());
    tokio::spawn(process(input, output));
    exchange(stdout, stdin, options, opening).await
}

pub(crate) async fn serve(server: Server, input: Receiver, mut output: Sender) {
    let mut lines = BufReader::new(input).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let call = Call(serde_json::from_str(&line).unwrap());
        if !call.is_request() {
            continue;
        }
        let mut chunks: Chunks = match server.act(&call) {
            Act::Say(messages) => {
                stream::iter(messages).map(|message| [message, b"\n".into()].concat()).boxed()
            }
            Act::Ramble(chunks) => chunks,
            Act::Repeat(message) => endless("", &format!("{message}\n")),
            Act::Ignore => continue,
            Act::Quit => return,
        };
        while let Some(chunk) = chunks.next().await {
            if output.write_all(&chunk).await.is_err() {
                return;
            }
        }
    }
}
