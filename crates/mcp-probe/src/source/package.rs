//! A package's files, each parsed when it is first needed.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::archive::Contents;
use super::code::{Code, Expr, ExprId, Symbol};
use super::lower::{Module, lower};
use super::triage::{self, EXTENSIONS};

const MAX_WARNINGS: usize = 20;

/// Called with each path before it is parsed and with `None` after, to trace a crash to its file.
pub(super) type Watcher<'p> = &'p mut dyn FnMut(Option<&str>);

pub(super) struct Package<'p> {
    pub code: Code,
    files: &'p BTreeMap<String, String>,
    /// The exports of each file that was tried.
    exports: FxHashMap<&'p str, ExprId>,
    /// Each parsed file after its first expression, in order.
    starts: Vec<(ExprId, &'p str)>,
    warnings: Vec<String>,
    watcher: Watcher<'p>,
}

impl<'p> Package<'p> {
    /// Parses the files that may declare tools, and the code that they import. Tests and examples
    /// count only when the package starts or imports them.
    pub(super) fn load(contents: &'p Contents, watcher: Watcher<'p>) -> Self {
        let mut package = Self {
            code: Code::new(),
            files: &contents.files,
            exports: FxHashMap::default(),
            starts: Vec::new(),
            warnings: contents.warnings.clone(),
            watcher,
        };
        let may_continue = |path: &&str| triage::may_continue(path, &contents.files[*path]);
        let entry_points = package.entry_points().into_iter().filter(may_continue);
        let own = contents.files.iter().filter(|(path, _)| !triage::is_sample(path));
        let likely = own.filter(|(path, text)| triage::may_declare(path, text));
        let mut waiting: VecDeque<_> = entry_points.chain(likely.map(|it| it.0.as_str())).collect();
        while let Some(path) = waiting.pop_front() {
            if !package.exports.contains_key(path) {
                let imports = package.parse(path).imports;
                let resolve = |&it| package.resolve(path, &package.code.symbols[it]);
                waiting.extend(imports.iter().filter_map(resolve).filter(may_continue));
            }
        }
        package
    }

    fn entry_points(&self) -> Vec<&'p str> {
        let manifest = self.files.get("package.json").map_or("", String::as_str);
        let manifest: serde_json::Value =
            tooltally_core::json::from_slice(manifest.as_bytes()).unwrap_or_default();
        let programs = manifest["bin"].as_object().into_iter().flat_map(|named| named.values());
        (programs.chain([&manifest["bin"], &manifest["main"]]))
            .filter_map(|path| self.resolve("", &format!("./{}", path.as_str()?)))
            .collect()
    }

    fn parse(&mut self, path: &'p str) -> Module {
        self.starts.push((self.code.next_id(), path));
        (self.watcher)(Some(path));
        let module = lower(&mut self.code, path, &self.files[path]);
        (self.watcher)(None);
        let module = module.unwrap_or_else(|cause| {
            self.warn(format!("{path} was passed over: {cause}"));
            Module { exports: ExprId::UNKNOWN, imports: Vec::new() }
        });
        self.exports.insert(path, module.exports);
        module
    }

    /// The exports of the file that an import names.
    pub(super) fn import(&mut self, site: ExprId, specifier: Symbol) -> ExprId {
        match self.resolve(self.path_of(site), &self.code.symbols[specifier]) {
            Some(path) => {
                self.exports.get(path).copied().unwrap_or_else(|| self.parse(path).exports)
            }
            None => ExprId::UNKNOWN,
        }
    }

    fn resolve(&self, from: &str, specifier: &str) -> Option<&'p str> {
        // TypeScript that is published uncompiled still has the usual alias of its root.
        let aliased = specifier.strip_prefix("@/").or_else(|| specifier.strip_prefix("~/"));
        let (mut folders, relative) = match aliased {
            Some(relative) => (vec![from.split('/').next()?], relative),
            None if specifier.starts_with('.') => {
                (from.split('/').take(from.matches('/').count()).collect(), specifier)
            }
            None => return None,
        };
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." => _ = folders.pop()?,
                _ => folders.push(part),
            }
        }
        let path = folders.join("/");
        let find = |path: &str| self.files.get_key_value(path).map(|(path, _)| path.as_str());
        let with_extension =
            |stem: &str| EXTENSIONS.iter().find_map(|it| find(&format!("{stem}.{it}")));
        find(&path)
            .or_else(|| with_extension(&path))
            .or_else(|| with_extension(format!("{path}/index").trim_start_matches('/')))
            .or_else(|| with_extension(path.rsplit_once('.').filter(|it| it.1.ends_with("js"))?.0))
    }

    pub(super) fn path_of(&self, id: ExprId) -> &'p str {
        let after = self.starts.partition_point(|(start, _)| *start <= id);
        after.checked_sub(1).map_or("", |position| self.starts[position].1)
    }

    /// The file and line of each string literal.
    pub(super) fn places(&self, literals: Vec<ExprId>) -> Vec<(String, u32)> {
        let mut line_ends: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        let place = |literal| {
            let path = self.path_of(literal);
            let ends = line_ends.entry(path).or_insert_with(|| {
                memchr::memchr_iter(b'\n', self.files[path].as_bytes()).collect()
            });
            let offset =
                if let Expr::Text(_, offset) = self.code.expr(literal) { offset } else { 0 };
            (path.to_owned(), ends.partition_point(|&end| end < offset as usize) as u32 + 1)
        };
        literals.into_iter().map(place).collect()
    }

    /// Notes a reason why tools may be missing.
    pub(super) fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let more = self.warnings.len().saturating_sub(MAX_WARNINGS);
        let shown = self.warnings.iter().take(MAX_WARNINGS).cloned();
        shown.chain((more > 0).then(|| format!("and {more} more"))).collect()
    }
}
