use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tooltally_census::catalogue::{Background, Catalogue};
use tooltally_census::{Correction, Listing, ListingStatus, PackageFacts, Reason};

use crate::listings::*;

fn readme_starts(background: &mut Background, repository: &str, packages: &[&str]) {
    let known = background.repositories.entry(repository.parse().unwrap()).or_default();
    known.starts = Some(packages.iter().map(|package| package.parse().unwrap()).collect());
}

fn package_names(background: &mut Background, package: &str, repository: &str) {
    let facts = PackageFacts { repository: repository.parse().ok(), ..PackageFacts::default() };
    background.packages.insert(package.parse().unwrap(), facts);
}

#[test]
fn one_server_in_all_three_sources_is_one_entry() {
    let catalogue = merged(&[
        on_github("acme/tides", 40_000),
        on_npm("tides-mcp", "git+https://github.com/Acme/Tides.git"),
        registered("io.github.acme/tides", &["npm:tides-mcp", "pypi:Tides_MCP", "acme/tides"]),
        registered("com.acme/tides", &["https://mcp.acme.example/tides", "acme/tides"]),
    ]);
    assert_eq!(outline(&catalogue), ["npm:tides-mcp from acme/tides"]);
    let entry = find(&catalogue, "github.com/acme/tides");
    assert_eq!(entry.names, ["com.acme/tides", "io.github.acme/tides"]);
    let targets: Vec<_> = entry.targets.iter().map(|target| target.id.as_str()).collect();
    assert_eq!(targets, ["npm:tides-mcp", "pypi:tides-mcp", "https://mcp.acme.example/tides"]);
}

#[test]
fn a_monorepo_keeps_its_servers_apart() {
    let catalogue = merged(&[
        on_github("acme/servers", 40_000),
        on_npm("@acme/server-git", "acme/servers"),
        on_npm("@acme/server-time", "acme/servers"),
        registered("com.acme/mail", &["https://acme.example/mail", "acme/servers"]),
        registered("com.acme/maps", &["pypi:acme-maps", "acme/servers#maps"]),
    ]);
    assert_eq!(catalogue.entries().len(), 5);
    assert!(outline(&catalogue).iter().all(|line| line.ends_with(" from acme/servers")));
}

#[test]
fn naming_a_famous_repository_lends_nothing() {
    for impostor in [
        registered("io.github.mallory/tides", &["npm:free-tides", "acme/tides"]),
        registered("com.mallory/tides", &["https://mallory.example/mcp", "acme/tides"]),
        registered("com.mallory.acme/tides", &["pypi:tides-mcp", "acme/tides"]),
        on_npm("@mallory/tides", "acme/tides"),
        on_npm("tides-server", "acme/tides"),
    ] {
        let owner = registered("io.github.acme/tides", &["npm:tides-mcp", "acme/tides"]);
        let listings = [impostor.clone(), on_github("acme/tides", 40_000), owner];
        for catalogue in [merged(&listings), merged(&listings[..2])] {
            let doubted = catalogue.entries().iter().filter(|e| e.claimed_repository.is_some());
            let homes: Vec<_> = doubted.map(|entry| &entry.repository).collect();
            assert_eq!((catalogue.entries().len(), homes), (2, vec![&None]), "{}", impostor.name);
        }
    }
}

#[test]
fn a_fork_that_kept_the_repository_field_is_not_the_original() {
    let catalogue = merged(&[
        on_github("acme/tides", 12),
        on_npm("@acme/tides", "acme/tides"),
        on_npm("@bob/tides", "acme/tides"),
    ]);
    assert_eq!(outline(&catalogue), ["npm:@acme/tides from acme/tides", "npm:@bob/tides"]);
}

#[test]
fn a_readme_that_starts_the_package_proves_its_claim() {
    let listings = [on_github("acme/tides", 40_000), on_npm("high-water", "acme/tides")];
    assert_eq!(merged(&listings).entries().len(), 2);
    let mut background = Background::default();
    readme_starts(&mut background, "acme/tides", &["npm:high-water"]);
    let catalogue = Catalogue::merge(&listings, &background, &[], &[]);
    assert_eq!(outline(&catalogue), ["npm:high-water from acme/tides"]);
}

#[test]
fn a_namesake_of_a_famous_repository_is_doubted_if_its_readme_omits_it() {
    let mut background = Background::default();
    readme_starts(&mut background, "acme/tides", &[]);
    let entries = |stars| {
        let listings = [on_github("acme/tides", stars), on_npm("tides", "acme/tides")];
        outline(&Catalogue::merge(&listings, &background, &[], &[]))
    };
    assert_eq!(entries(40_000), ["github.com/acme/tides from acme/tides", "npm:tides"]);
    assert_eq!(entries(40), ["npm:tides from acme/tides"]);
}

#[test]
fn strangers_who_share_a_template_or_a_launcher_stay_strangers() {
    let catalogue = merged(&[
        registered("com.one/a", &["npm:a", "npm:bridge", "starter/template"]),
        registered("com.two/b", &["npm:bridge", "starter/template"]),
        registered("com.three/c", &["npm:bridge", "starter/template"]),
        on_npm("d", "yourusername/my-server"),
    ]);
    let ids = ["com.three/c", "com.two/b", "npm:a", "npm:bridge", "npm:d"];
    assert_eq!(outline(&catalogue), ids);
}

#[test]
fn a_listing_of_several_servers_does_not_join_them() {
    let catalogue = merged(&[
        registered("com.acme/all", &["npm:a", "npm:b"]),
        registered("com.acme/a", &["npm:a"]),
        registered("com.acme/b", &["npm:b"]),
    ]);
    assert_eq!(outline(&catalogue), ["com.acme/all", "npm:a", "npm:b"]);
}

#[test]
fn one_address_in_two_listings_is_probed_once_and_merges_nothing() {
    let url = "https://acme.example/mcp";
    let catalogue = merged(&[registered("com.acme/x", &[url]), registered("com.other/x", &[url])]);
    assert_eq!(outline(&catalogue), ["com.acme/x", "com.other/x"]);
    assert_eq!(catalogue.targets().len(), 1);
}

#[test]
fn a_repository_adopts_the_package_that_names_it_back() {
    let listings = [on_github("acme/tides", 5)];
    let mut background = Background::default();
    readme_starts(&mut background, "acme/tides", &["npm:inspector", "pypi:high-water"]);
    package_names(&mut background, "npm:inspector", "other/inspector");
    let before = Catalogue::merge(&listings, &background, &[], &[]);
    assert!(before.targets().is_empty());
    assert!(before.candidates().contains(&"pypi:high-water".parse().unwrap()));

    package_names(&mut background, "pypi:high-water", "acme/tides");
    let after = Catalogue::merge(&listings, &background, &[], &[]);
    assert_eq!(outline(&after), ["pypi:high-water from acme/tides"]);
}

#[test]
fn a_renamed_repository_is_one_repository() {
    let mut background = Background::default();
    let old = background.repositories.entry("acme/old".parse().unwrap()).or_default();
    old.renamed_to = "acme/tides".parse().ok();
    let listings =
        [on_github("acme/old", 5), on_github("acme/tides", 5), on_npm("@acme/x", "acme/old")];
    assert_eq!(Catalogue::merge(&listings, &background, &[], &[]).entries().len(), 1);
}

#[test]
fn a_deleted_package_does_not_come_back_by_another_source() {
    let deleted = registered("com.spam/x", &["npm:x"]);
    let listings = [Listing { status: ListingStatus::Deleted, ..deleted }, on_npm("x", "spam/x")];
    assert!(merged(&listings).entries().is_empty());
    let tracked = ["npm:x".parse().unwrap()];
    assert_eq!(
        Catalogue::merge(&listings, &Background::default(), &tracked, &[]).targets().len(),
        1
    );
}

#[test]
fn tracked_targets_join_their_listings_and_keep_their_secrets_out_of_ids() {
    let tracked =
        ["npm:x@1.2.3", "https://acme.example/mcp?key=s3cret"].map(|t| t.parse().unwrap());
    let listings = [registered("com.acme/x", &["npm:x"])];
    let catalogue = Catalogue::merge(&listings, &Background::default(), &tracked, &[]);
    assert_eq!(outline(&catalogue), ["https://acme.example/mcp?key=", "npm:x"]);
    assert_eq!(find(&catalogue, "com.acme/x").targets[0].target, tracked[0]);
}

#[test]
fn corrections_hide_stop_and_separate() {
    let listings = [
        registered("com.acme/a", &["npm:a"]),
        registered("com.other/a", &["npm:a"]),
        registered("com.acme/b", &["npm:b", "https://acme.example/b"]),
        registered("com.copy/b", &["https://acme.example/b"]),
        registered("com.acme/c", &["npm:c"]),
    ];
    let of = |id: &str| Correction::new(id.parse().unwrap(), "Asked for.");
    let corrections = [
        Correction { separate: true, ..of("com.other/a") },
        Correction { probe: Some(false), ..of("com.acme/b") },
        Correction { hide: true, ..of("npm:c") },
        of("npm:typo"),
    ];
    let catalogue = Catalogue::merge(&listings, &Background::default(), &[], &corrections);
    assert_eq!(outline(&catalogue), ["com.copy/b", "com.other/a", "npm:a", "npm:b"]);
    let skips: Vec<_> = catalogue.targets().iter().map(|t| (t.id.as_str(), t.skip)).collect();
    let off = Some(Reason::Disabled);
    assert_eq!(skips, [("https://acme.example/b", off), ("npm:a", None), ("npm:b", off)]);
    assert_eq!(catalogue.hidden_servers().len(), 1);
    assert_eq!(catalogue.unmatched_corrections(), [corrections[3].id.clone()]);
}

#[test]
fn a_correction_can_name_a_repository_as_people_write_it_unless_it_holds_several_servers() {
    let listings = [
        on_npm("@acme/git", "acme/servers"),
        on_npm("@acme/tides", "acme/tides"),
        on_npm("@acme/time", "acme/servers"),
    ];
    let left_after_hiding = |id: &str| {
        let hide = Correction { hide: true, ..Correction::new(id.parse().unwrap(), "") };
        let catalogue = Catalogue::merge(&listings, &Background::default(), &[], &[hide]);
        (catalogue.entries().len(), catalogue.unmatched_corrections().len())
    };
    for id in ["https://github.com/Acme/Tides", "github.com/acme/tides", "acme/tides"] {
        assert_eq!(left_after_hiding(id), (2, 0), "{id}");
    }
    assert_eq!(left_after_hiding("acme/servers"), (3, 1));
}

/// Listings drawn from so few names that most of them collide.
pub(crate) fn crowded_listings() -> impl Strategy<Value = Vec<Listing>> {
    let parts = ("(npm|pypi):[abc]", "https://[ab]\\.example/", "[ab]/[ab](#[ab])?");
    let entry = ("(com\\.|io\\.github\\.)[abc]/[ab]", parts, any::<[bool; 3]>());
    let listing = prop_oneof![
        3 => entry.prop_map(|(name, (package, url, repository), has)| {
            let parts = [&package, &url, &repository].into_iter().zip(has);
            registered(&name, &Vec::from_iter(parts.filter(|p| p.1).map(|p| p.0.as_str())))
        }),
        1 => ("(@[ab]/)?[abc]", "[ab]/[ab]").prop_map(|(name, home)| on_npm(&name, &home)),
        1 => ("[ab]/[ab]", 0..2000u64).prop_map(|(home, stars)| on_github(&home, stars)),
    ];
    prop::collection::vec(listing, 0..16).prop_map(|mut listings| {
        listings.sort_by_key(|listing| (listing.source, listing.name.clone()));
        listings.dedup_by_key(|listing| (listing.source, listing.name.clone()));
        listings
    })
}

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn order_never_matters_and_nothing_is_lost_or_doubled(
        (sorted, shuffled) in crowded_listings().prop_flat_map(|l| (Just(l.clone()), Just(l).prop_shuffle()))
    ) {
        let catalogue = merged(&shuffled);
        prop_assert_eq!(&catalogue, &merged(&sorted));
        let entries = catalogue.entries();
        prop_assert!(entries.windows(2).all(|pair| pair[0].id < pair[1].id));
        let packages = entries.iter().flat_map(|entry| entry.packages()).count();
        prop_assert_eq!(packages, catalogue.packages().len());
        for listing in &sorted {
            let holders = entries.iter().filter(|entry| entry.names.contains(&listing.name));
            prop_assert_eq!(holders.count(), usize::from(listing.name.contains('.')));
            prop_assert!(listing.packages.iter().all(|p| catalogue.packages().contains(&p.id)));
        }
    }
}
