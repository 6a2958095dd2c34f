//! `tooltally serve`

use std::io::{BufRead, BufReader, Read, Write};
use std::{net::TcpStream, process::Stdio};

use tooltally_test_support::Project;

#[test]
fn only_the_sites_own_files_are_served_and_only_to_this_machine() {
    let project = Project::new();
    assert!(project.run(&["serve"]).expect_code(2).stderr.contains("there is no site"));
    project.write("tally/public/index.html", "Harbour");
    project.write("tally/public/a b/feed.xml", "Tides");
    project.write("tally/public/.git/config", "private");
    let store = project.write("tally/census.db", "private");
    std::os::unix::fs::symlink(store, project.path("tally/public/link")).unwrap();
    let mut server =
        project.command(&["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let cases = [
        ("GET /?q=a", "localhost:80", "200", "text/html"),
        ("GET /", "127.0.0.1", "200", "Harbour"),
        ("HEAD /a%20b/feed.xml", "localhost", "200", "application/xml"),
        ("GET /.git/config", "localhost", "404", ""),
        ("GET /%2e%2e/census.db", "localhost", "404", ""),
        ("GET /link", "localhost", "404", ""),
        ("GET /", "other.example", "421", ""),
        ("POST /", "localhost", "405", ""),
    ];
    let answers = cases.map(|(request, host, ..)| {
        let mut stream = TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).map(|_| answer).unwrap()
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    for ((request, _, status, text), answer) in cases.iter().zip(answers) {
        assert!(answer[9..].starts_with(status) && answer.contains(text), "{request}: {answer}");
    }
}
