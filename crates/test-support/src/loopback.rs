//! A loopback HTTP server for any test.

use wiremock::{Mock, MockServer, matchers};

/// Starts a loopback server that answers every request with `respond`.
pub fn serve(respond: impl wiremock::Respond + 'static) -> MockServer {
    let start = async {
        let server = MockServer::builder().disable_request_recording().start().await;
        Mock::given(matchers::any()).respond_with(respond).mount(&server).await;
        server
    };
    // On a thread of its own, so that async and plain tests can both call this.
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::scope(|scope| scope.spawn(|| runtime().block_on(start)).join().unwrap())
}
