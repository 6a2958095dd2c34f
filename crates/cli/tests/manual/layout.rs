//! No module of a crate depends on itself by way of its siblings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::{Item, UseTree, visit::Visit};

type Names = Vec<String>;

/// The paths that a file names, each with the name under which `use` brings it in.
#[derive(Default)]
struct Paths(Vec<(Option<String>, Names)>);

impl Paths {
    fn add(&mut self, before: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add(before, tree)),
            UseTree::Name(it) => self.0.push((Some(it.ident.to_string()), with(&it.ident))),
            UseTree::Rename(it) => self.0.push((Some(it.rename.to_string()), with(&it.ident))),
            UseTree::Glob(_) => self.0.push((None, before.into())),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_use_tree(&mut self, tree: &UseTree) {
        self.add(&[], tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push((None, path.segments.iter().map(|part| part.ident.to_string()).collect()));
        syn::visit::visit_path(self, path);
    }
}

fn modules(source: &Path) -> BTreeMap<Names, Paths> {
    let files = walkdir::WalkDir::new(source).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |file: std::path::PathBuf| {
        let name = file.strip_prefix(source).unwrap().with_extension("");
        let name = name.iter().map(|part| part.display().to_string());
        let mut paths = Paths::default();
        let parsed = syn::parse_file(&std::fs::read_to_string(&file).unwrap());
        let items = parsed.unwrap_or_else(|error| panic!("{}: {error}", file.display())).items;
        // Modules within a file are its tests.
        let outer = items.iter().filter(|item| !matches!(item, Item::Mod(_)));
        outer.for_each(|item| paths.visit_item(item));
        (name.filter(|part| !["lib", "main", "mod"].contains(&&**part)).collect(), paths)
    };
    files.filter(|file| file.extension() == Some("rs".as_ref())).map(read).collect()
}

/// The module that defines what `path` names in the module `at`, following re-exports.
fn home(modules: &BTreeMap<Names, Paths>, at: &Names, path: &[String]) -> Names {
    let Some((first, rest)) = path.split_first() else { return at.clone() };
    let child = [&at[..], &path[..1]].concat();
    let import = modules[at].0.iter().find(|(name, _)| name.as_ref() == Some(first));
    match (first.as_str(), import) {
        ("crate", _) => home(modules, &Names::new(), rest),
        ("super", _) => home(modules, &at[..at.len() - 1].into(), rest),
        ("self", _) => home(modules, at, rest),
        _ if modules.contains_key(&child) => home(modules, &child, rest),
        (_, Some((_, import))) if import[0] != *first => home(modules, at, import),
        _ => at.clone(),
    }
}

/// The modules that are on a cycle, or lead to one.
fn tangled(source: &Path) -> BTreeSet<String> {
    let (modules, mut edges) = (modules(source), BTreeSet::new());
    for (from, Paths(paths)) in &modules {
        for to in paths.iter().map(|(_, path)| home(&modules, from, path)) {
            let fork = from.iter().zip(&to).position(|(a, b)| a != b);
            edges.extend(fork.map(|at| (from[..=at].join("::"), to[..=at].join("::"))));
        }
    }
    loop {
        let users: BTreeSet<_> = edges.iter().map(|(from, _)| from.clone()).collect();
        if edges.extract_if(.., |(_, to)| !users.contains(to)).count() == 0 {
            return users;
        }
    }
}

#[test]
fn no_crate_has_a_cycle_of_modules() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("..").read_dir().unwrap() {
        let source = entry.unwrap().path().join("src");
        assert_eq!(tangled(&source), BTreeSet::new(), "in {}", source.display());
    }
}

#[test]
fn a_cycle_through_a_re_export_is_seen() {
    let project = tooltally_test_support::Project::new();
    project.write("lib.rs", "pub use a::A;");
    project.write("a/mod.rs", "pub struct A(crate::b::B);");
    project.write("b.rs", "use crate::{A}; pub struct B(Box<A>);");
    assert_eq!(Vec::from_iter(tangled(&project.path(""))), ["a", "b"]);
}
