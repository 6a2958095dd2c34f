//! Replacing the published folder.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use tooltally_census::report::{Error, Warning};

use crate::fixture::Tally;

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn other_peoples_files_stay_and_our_old_ones_go() {
    let mut tally = Tally::with_two_nights();
    let theirs = ["CNAME", ".git/objects/ab/cd", "data/.gitattributes", "notes/about.html"];
    theirs.iter().for_each(|path| write(&tally.public().join(path), path));
    fs::create_dir_all(tally.public().join(".git/refs/tags")).unwrap();
    tally.with_page = true;
    tally.publish("02-02");
    tally.with_page = false;
    assert_eq!(tally.publish("02-02").warnings, []);
    let files = tally.files();
    theirs.iter().for_each(|path| assert_eq!(files[*path], path.as_bytes()));
    assert!(tally.public().join(".git/refs/tags").is_dir());
    let outside = files.keys().filter(|path| !path.starts_with("data/"));
    let ours = [".gitattributes", ".tooltally-files"];
    assert!(outside.eq([".git/objects/ab/cd", ours[0], ours[1], "CNAME", "notes/about.html"]));
    let beside = fs::read_dir(tally.public().join("..")).unwrap().map(|e| e.unwrap().file_name());
    assert_eq!(beside.filter(|name| name.to_str().unwrap().contains("public")).count(), 1);
}

#[test]
fn git_is_told_to_keep_line_endings_unless_the_operator_has_rules_of_their_own() {
    let mut tally = Tally::with_two_nights();
    assert_eq!(tally.files()[".gitattributes"], b"data/** -text\n");
    write(&tally.public().join(".gitattributes"), "* binary");
    tally.publish("02-02");
    assert_eq!(tally.files()[".gitattributes"], b"* binary");
}

#[test]
fn a_strangers_file_in_data_is_kept_and_pointed_out() {
    let mut tally = Tally::with_two_nights();
    write(&tally.data("notes.txt"), "mine");
    let warnings = tally.try_publish("02-02").unwrap().warnings;
    assert_eq!(warnings, [Warning::Unlisted("data/notes.txt".into())]);
    assert_eq!(tally.read("notes.txt"), "mine");
}

#[test]
fn a_file_that_is_not_ours_is_never_replaced() {
    let mut tally = Tally::new();
    write(&tally.public().join("data"), "an unrelated site's");
    let before = tally.files();
    assert!(
        matches!(tally.try_publish("01-05"), Err(Error::NotOurs(path)) if path.ends_with("data"))
    );
    assert_eq!(tally.files(), before);
}

#[test]
fn a_copy_without_its_dotfiles_is_still_known_as_ours() {
    let mut tally = Tally::with_two_nights();
    tally.with_page = true;
    tally.publish("02-01");
    write(&tally.public().join("CNAME"), "census.example");
    let before = tally.files();
    fs::remove_file(tally.public().join(".tooltally-files")).unwrap();
    tally.publish("02-01");
    assert!(tally.files() == before);
}

#[test]
fn what_a_killed_process_left_is_mended() {
    let mut tally = Tally::with_two_nights();
    write(&tally.public().join("CNAME"), "census.example");
    let before = tally.files();
    write(&tally.public().with_file_name(".public.next/data/half.csv"), "half");
    fs::rename(tally.public(), tally.public().with_file_name(".public.old")).unwrap();
    tally.publish("02-01");
    assert!(tally.files() == before);
}

#[cfg(unix)]
#[test]
fn links_stay_links_and_a_linked_folder_is_replaced_where_it_is() {
    use std::os::unix::fs::symlink;
    let mut tally = Tally::with_two_nights();
    let web_root = tally.public().with_file_name("www");
    fs::rename(tally.public(), &web_root).unwrap();
    symlink(&web_root, tally.public()).unwrap();
    symlink("data", web_root.join("latest")).unwrap();
    tally.publish("02-02");
    assert!(tally.public().is_symlink() && web_root.join("latest").is_symlink());
    assert!(web_root.join("latest/manifest/2027-02-02.json").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_reader_never_finds_the_folder_missing_or_a_file_half_written() {
    let mut tally = Tally::with_two_nights();
    let (path, whole) = (tally.data("schema.json"), tally.read("schema.json"));
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                // A look-up that began in the old version can end after that one is removed.
                let text = fs::read_to_string(&path).or_else(|_| fs::read_to_string(&path));
                assert!(text.unwrap() == whole);
            }
        });
        let published = (0..5).all(|_| tally.try_publish("02-01").is_ok());
        is_done.store(true, Ordering::Relaxed);
        assert!(published);
    });
}
