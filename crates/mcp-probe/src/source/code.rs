//! A package's code, reduced to how strings, objects and functions move through it.
//!
//! Statements and their order are gone. A variable is the set of everything ever assigned to it,
//! and a change to a value is one more assignment: after `tools.push(x)`, `tools` may also be `[x]`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// An interned string.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Symbol(u32);

#[derive(Default)]
pub(super) struct Symbols(IndexSet<Box<str>, FxBuildHasher>);

impl Symbols {
    pub(super) fn intern(&mut self, text: &str) -> Symbol {
        let index = self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into()).0);
        Symbol(index as u32)
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.0[symbol.0 as usize]
    }
}

/// An expression of any file that has been loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ExprId(u32);

/// A function, loop or class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ScopeId(u32);

/// A run of expressions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct List {
    start: u32,
    len: u32,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Expr {
    /// Anything that is not followed.
    Unknown,
    /// `undefined`, `null` or `false`.
    Nothing,
    /// A string, and its offset in the file.
    Text(Symbol, u32),
    Number(u32),
    Regex {
        source: Symbol,
        global: bool,
        ignore_case: bool,
    },
    /// A template, or a chain of `+`.
    Concat(List),
    /// A name that the file does not declare.
    Global(Symbol),
    /// A variable. All its uses share this one expression.
    Var(Variable),
    Param(ScopeId, u32),
    /// The arguments from a position on.
    Rest(ScopeId, u32),
    This(ScopeId),
    /// The exports of another file.
    Import(Symbol),
    Field(ExprId, Symbol),
    Index(ExprId, ExprId),
    Call(ExprId, List),
    New(ExprId, List),
    /// The first, and the second if the first may be missing.
    Or(ExprId, ExprId),
    If {
        test: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// Properties and spreads.
    Object(List),
    Property(ExprId, ExprId),
    Array(List),
    Spread(ExprId),
    /// A `Map` that holds one property.
    Mapping(ExprId),
    /// A function or a class.
    Function(ScopeId),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Variable {
    pub name: Symbol,
    /// Whether any parameter is in scope, so that its value can differ between calls.
    pub is_local: bool,
    last_assignment: u32,
}

/// Code that is given values from outside.
#[derive(Debug, Clone, Copy)]
pub(super) enum Scope {
    Function(Function),
    /// The body of a loop, whose one parameter is each element of `over` in turn.
    Loop {
        over: ExprId,
    },
    /// Its parameters are its constructor's.
    Class(Class),
}

/// `first_param` and `result` are variables.
#[derive(Debug, Clone, Copy)]
pub(super) struct Function {
    pub params: u32,
    pub first_param: ExprId,
    pub result: ExprId,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Class {
    pub parent: Option<ExprId>,
    /// The arguments of `super(…)`, when there is a constructor.
    pub parent_args: Option<List>,
    /// A variable that holds the methods, the fields and all that is assigned through `this`.
    pub members: ExprId,
    pub statics: ExprId,
}

/// The expressions of all files.
pub(super) struct Code {
    pub symbols: Symbols,
    /// The calls, object literals and classes as written, which are where declarations start.
    pub sites: Vec<ExprId>,
    exprs: Vec<Expr>,
    lists: Vec<ExprId>,
    scopes: Vec<Scope>,
    /// Each value with the index of the variable's assignment before it. Index 0 ends a chain.
    assignments: Vec<(ExprId, u32)>,
}

impl ExprId {
    pub(super) const UNKNOWN: Self = Self(0);
    pub(super) const NOTHING: Self = Self(1);
}

impl List {
    pub(super) fn len(self) -> u32 {
        self.len
    }

    pub(super) fn skip(self, count: u32) -> Self {
        let count = count.min(self.len);
        Self { start: self.start + count, len: self.len - count }
    }
}

impl Code {
    pub(super) fn new() -> Self {
        Self {
            symbols: Symbols::default(),
            sites: Vec::new(),
            exprs: vec![Expr::Unknown, Expr::Nothing],
            lists: Vec::new(),
            scopes: Vec::new(),
            assignments: vec![(ExprId::NOTHING, 0)],
        }
    }

    /// The id that the next expression will get. Ids only rise.
    pub(super) fn next_id(&self) -> ExprId {
        ExprId(self.exprs.len() as u32)
    }

    pub(super) fn add(&mut self, expr: Expr) -> ExprId {
        let id = self.next_id();
        self.exprs.push(expr);
        id
    }

    pub(super) fn add_list(&mut self, items: &[ExprId]) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(items);
        List { start, len: items.len() as u32 }
    }

    pub(super) fn add_scope(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub(super) fn add_variable(&mut self, name: &str, is_local: bool) -> ExprId {
        let name = self.symbols.intern(name);
        self.add(Expr::Var(Variable { name, is_local, last_assignment: 0 }))
    }

    /// Adds to what a variable may be. Any other target is left alone.
    pub(super) fn assign(&mut self, target: ExprId, value: ExprId) {
        if let Expr::Var(variable) = &mut self.exprs[target.0 as usize] {
            self.assignments.push((value, variable.last_assignment));
            variable.last_assignment = self.assignments.len() as u32 - 1;
        }
    }

    pub(super) fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id.0 as usize]
    }

    pub(super) fn exprs(&self) -> impl Iterator<Item = (ExprId, Expr)> {
        (0..).map(ExprId).zip(self.exprs.iter().copied())
    }

    pub(super) fn list(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }

    pub(super) fn scope(&self, id: ScopeId) -> Scope {
        self.scopes[id.0 as usize]
    }

    pub(super) fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id.0 as usize]
    }

    /// The function that an expression is, unless it is a class or anything else.
    pub(super) fn function(&self, id: ExprId) -> Option<Function> {
        let Expr::Function(scope) = self.expr(id) else { return None };
        if let Scope::Function(function) = self.scope(scope) { Some(function) } else { None }
    }

    pub(super) fn class(&self, scope: ScopeId) -> Option<Class> {
        if let Scope::Class(class) = self.scope(scope) { Some(class) } else { None }
    }

    /// What is assigned to a variable, latest first.
    pub(super) fn assigned(&self, id: ExprId) -> impl Iterator<Item = ExprId> {
        let mut next = match self.expr(id) {
            Expr::Var(variable) => variable.last_assignment,
            _ => 0,
        };
        std::iter::from_fn(move || {
            let (value, earlier) = self.assignments[next as usize];
            (std::mem::replace(&mut next, earlier) != 0).then_some(value)
        })
    }

    /// The text of a string literal.
    pub(super) fn literal(&self, id: ExprId) -> Option<&str> {
        match self.expr(id) {
            Expr::Text(text, _) => Some(&self.symbols[text]),
            _ => None,
        }
    }

    /// An expression's name in the source: `c` for `a.b.c`. An alias made by an import or a
    /// minifier gets the name of what it refers to.
    pub(super) fn label(&self, id: ExprId) -> &str {
        match self.expr(id) {
            Expr::Field(_, name) | Expr::Global(name) => &self.symbols[name],
            Expr::Var(variable) => match self.assigned(id).next().map(|value| self.expr(value)) {
                Some(Expr::Field(_, name)) if &self.symbols[name] != "default" => {
                    &self.symbols[name]
                }
                _ => &self.symbols[variable.name],
            },
            _ => "",
        }
    }

    /// The keys written out in an object literal, each with its value.
    pub(super) fn written_properties(&self, id: ExprId) -> impl Iterator<Item = (&str, ExprId)> {
        let properties = match self.expr(id) {
            Expr::Object(properties) => properties,
            _ => List::default(),
        };
        self.list(properties).iter().filter_map(|&property| match self.expr(property) {
            Expr::Property(key, value) => Some((self.literal(key)?, value)),
            _ => None,
        })
    }

    /// The value written for a key in an object literal.
    pub(super) fn written(&self, id: ExprId, key: &str) -> Option<ExprId> {
        self.written_properties(id).find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// Whether a class itself has a member of this name.
    pub(super) fn class_has(&self, class: Class, key: &str) -> bool {
        self.assigned(class.members).any(|members| self.written(members, key).is_some())
    }
}
