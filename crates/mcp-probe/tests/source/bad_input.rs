//! Packages that are broken or hostile cost only themselves.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use tar::{EntryType, Header};
use tooltally_mcp_probe::source::{MAX_ENTRIES, MAX_FILE_BYTES, MAX_TOOLS, MAX_UNPACKED_BYTES};

use crate::{Setup, names};

const GOOD: (&str, &str) = ("index.js", "server.tool('hello', run);");

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

/// Written by hand, as the library refuses to make such paths.
fn header(path: &str, kind: EntryType, size: u64) -> Vec<u8> {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_link_name("package/index.js").unwrap();
    header.set_cksum();
    header.as_bytes().to_vec()
}

fn file(path: &str, text: &str) -> Vec<u8> {
    let mut entry = header(path, EntryType::Regular, text.len() as u64);
    entry.extend(text.as_bytes());
    entry.resize(entry.len().next_multiple_of(512), 0);
    entry
}

/// Gzip members may be joined, which makes large archives cheap to build.
fn zeros(mebibytes: u64) -> Vec<u8> {
    gzip(&vec![0; 1 << 20]).repeat(mebibytes as usize)
}

/// Reads a tarball between two good packages, and returns its line.
fn read_between_others(tarball: Vec<u8>, rehash: bool) -> Value {
    let setup = Setup::new();
    setup.publish("good", [GOOD]).publish("bad", [GOOD]);
    setup.registry.replace_tarball("bad", "1.0.0", tarball, rehash);
    let mut rows = setup.read(&["good", "bad", "good"]).rows();
    assert_eq!([names(&rows[0]), names(&rows[2])], [["hello"], ["hello"]]);
    rows.remove(1)
}

fn refusal(tarball: Vec<u8>) -> String {
    let row = read_between_others(tarball, true);
    assert_eq!(row["is_the_packages_fault"], true);
    row["error"].as_str().unwrap().to_owned()
}

fn read_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
    Setup::new().publish("odd", files).read(&["odd"]).expect_code(0).row()
}

#[test]
fn a_wrong_hash_is_refused() {
    let row = read_between_others(gzip(&file("package/index.js", GOOD.1)), false);
    assert_eq!(row["error"], "the download does not match its published hash");
    assert_eq!(row["is_the_packages_fault"], true);
}

#[test]
fn a_bomb_is_refused() {
    let head = gzip(&header("package/zeros.bin", EntryType::Regular, 2 * MAX_UNPACKED_BYTES));
    let bomb = [head, zeros(2 * (MAX_UNPACKED_BYTES >> 20))].concat();
    assert_eq!(refusal(bomb), "it unpacks to more than the limit of 1024 MiB");
}

#[test]
fn too_many_entries_are_refused() {
    let thousand = gzip(&file("package/empty.txt", "").repeat(1000));
    let many = thousand.repeat(MAX_ENTRIES / 1000 + 1);
    assert_eq!(refusal(many), "it has more entries than the limit of 100000");
}

#[test]
fn a_damaged_archive_is_refused() {
    let whole = gzip(&file("package/index.js", &GOOD.1.repeat(1000)));
    let short_entry = gzip(&file("package/index.js", &GOOD.1.repeat(1000))[..2048]);
    for damaged in [b"<html>".to_vec(), whole[..whole.len() / 2].to_vec(), short_entry, Vec::new()]
    {
        assert!(refusal(damaged).starts_with("its tarball is damaged: "));
    }
}

#[test]
fn links_climbing_paths_and_huge_files_are_passed_over() {
    let outside = "server.tool('outside', run);";
    let entries = [
        file("package/index.js", GOOD.1),
        file("package/../../up.js", outside),
        file("/root.js", outside),
        header("package/soft.js", EntryType::Symlink, 0),
        header("package/hard.js", EntryType::Link, 0),
        header("package/huge.js", EntryType::Regular, MAX_FILE_BYTES + (1 << 20)),
    ];
    let tarball = [gzip(&entries.concat()), zeros((MAX_FILE_BYTES >> 20) + 1)].concat();
    let row = read_between_others(tarball, true);
    assert_eq!((names(&row), &row["incomplete"]), (vec!["hello"], &json!(true)));
    assert_eq!(
        row["warnings"],
        json!([
            "package/../../up.js was passed over: its path leads out of the package",
            "/root.js was passed over: its path leads out of the package",
            "soft.js was passed over: it is a link",
            "hard.js was passed over: it is a link",
            "huge.js was passed over: it is larger than 64 MiB",
        ])
    );
}

#[test]
fn a_file_that_does_not_parse_does_not_lose_the_others() {
    let row = read_files([("a.js", "server.tool('lost', {{{"), GOOD, ("z.json", "{\"tools\": [")]);
    assert_eq!((names(&row), &row["incomplete"]), (vec!["hello"], &json!(true)));
    assert!(
        row["warnings"][0].as_str().unwrap().starts_with("a.js was passed over: it does not parse")
    );
    assert_eq!(row["warnings"][1], "z.json was passed over: it is not JSON");
}

fn nested() -> String {
    format!("server.tool({}{});", "[".repeat(2_000_000), "]".repeat(2_000_000))
}

#[test]
fn a_file_that_overflows_the_stack_does_not_lose_the_others() {
    let row = read_files([("deep.js", &*nested()), GOOD]);
    assert_eq!(names(&row), ["hello"]);
    assert_eq!(
        row["warnings"],
        json!(["deep.js was passed over: it is too deeply nested or too large to parse"])
    );
}

#[test]
fn a_package_full_of_such_files_is_given_up() {
    let entries = ["a", "b", "c", "d"].map(|name| file(&format!("package/{name}.js"), &nested()));
    assert_eq!(
        refusal(gzip(&entries.concat())),
        "its code is too deeply nested or too large to parse"
    );
}

#[test]
fn code_that_would_never_finish_is_only_unknown() {
    let doubling: String = (1..60).map(|n| format!("const s{n} = s{0} + s{0};", n - 1)).collect();
    let branching: String = (1..60)
        .map(|n| format!("const f{n} = x => x ? f{0}(x + 'a') : f{0}(x + 'b');", n - 1))
        .collect();
    let endless = [
        "function f(x) { return f(x + 'a'); } server.tool(f('a'));".to_owned(),
        "let a = b, b = a, c = {...c}, d = [...d]; server.tool(a); server.addTool(c); server.addTools(d);".to_owned(),
        "class A extends B { m() { server.tool(this.x); } } class B extends A {}".to_owned(),
        "import x from './endless.js'; export * from './endless.js'; server.tool(x.y);".to_owned(),
        format!("const s0 = 'ab'; {doubling} server.tool(s59);"),
        format!("const f0 = x => y; {branching} server.tool(f59(z));"),
    ];
    for code in endless {
        assert_eq!(names(&read_files([("endless.js", &*code), GOOD])), ["hello"], "{code}");
    }
}

#[test]
fn a_list_is_cut_at_the_limit_and_says_so() {
    let calls: String = (0..=MAX_TOOLS).map(|number| format!("add('t{number}');")).collect();
    let row =
        read_files([("index.js", &*format!("const add = name => server.tool(name); {calls}"))]);
    assert_eq!(names(&row).len(), MAX_TOOLS);
    assert_eq!(row["warnings"], json!(["only the first 10000 tools are listed"]));
}
