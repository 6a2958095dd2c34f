//! Follows registration calls and list handlers back to the names that reach them.

use super::definition::{self, Details, Keys, Named};
use super::{Evidence, Finder};
use crate::source::code::{Expr, ExprId, List};
use crate::source::flow::{Flow, Value};
use crate::source::words::{self, Kind};

/// The lists that handlers return, by key.
const LISTS: [(&str, Evidence); 4] = [
    ("tools", Evidence::Registered),
    ("prompts", Evidence::NotATool),
    ("resources", Evidence::NotATool),
    ("resourceTemplates", Evidence::NotATool),
];

impl Finder<'_> {
    pub(super) fn registration(&mut self, site: ExprId) {
        let code = self.flow.code();
        let Expr::Call(callee, args) = code.expr(site) else { return };
        let label = code.label(callee);
        match (label, code.list(args)) {
            (_, []) => {}
            // The SDK's own `super.setRequestHandler(…)` only passes on what it was given.
            _ if matches!(code.expr(callee), Expr::Field(ExprId::UNKNOWN, _))
                && label == "setRequestHandler" => {}
            // In `for (const tool of makers) tool(config)`, the name is only a variable's.
            ("tool", [_])
                if code.assigned(callee).any(|it| matches!(code.expr(it), Expr::Param(..))) => {}
            ("setRequestHandler", &[request, .., handler]) => self.handler(site, request, handler),
            ("addTools", &[tools]) => {
                let lists = self.flow.eval(tools, None);
                self.follow(site, |finder| finder.list(lists, Evidence::Registered));
            }
            _ if words::declared_by(label) == Some(Kind::Other) => {
                self.collect(Evidence::NotATool, |flow| declared(flow, args));
            }
            // Skip a function that the package defines itself: the call inside it is found instead.
            _ if words::is_framework_call(label) => {
                if self.flow.is_own_function(callee) {
                    return;
                }
                let ask = |flow: &mut Flow| declared(flow, args);
                self.follow(site, |finder| finder.collect(Evidence::Registered, ask));
            }
            _ => {}
        }
    }

    /// Notes where a registration led. `find` returns whether a name was unknown.
    fn follow(&mut self, site: ExprId, find: impl FnOnce(&mut Self) -> bool) {
        let before = self.findings.len();
        if find(self) {
            self.unresolved.push(site);
        }
        self.has_dead_end |= self.findings.len() == before;
    }

    fn handler(&mut self, site: ExprId, request: ExprId, handler: ExprId) {
        let code = self.flow.code();
        let request = code.literal(request).unwrap_or_else(|| code.label(request));
        let lists_tools = request == "tools/list" || request.starts_with("ListToolsRequest");
        // A minified request could be any.
        let is_named = request.contains('/') || request.contains("Request");
        if is_named && !words::mentions(request, "list") {
            return;
        }
        let handlers = self.flow.eval(handler, None);
        let mut answers = self.flow.each(handlers, Flow::result);
        let code = self.flow.code();
        let has_list = |id| LISTS.iter().any(|(key, _)| code.written(id, key).is_some());
        answers
            .retain(|answer| lists_tools || matches!(*answer, Value::Node(id, _) if has_list(id)));
        for (key, evidence) in LISTS {
            let mut lists = self.flow.each(&answers, |flow, &answer| flow.get_named(answer, key));
            if evidence == Evidence::NotATool {
                lists.retain(|list| *list != Value::Unknown);
                self.list(lists, evidence);
            } else if lists_tools || !lists.is_empty() {
                self.follow(site, |finder| finder.list(lists, evidence));
            }
        }
    }

    /// Records the names in lists of definitions. Returns whether any was unknown.
    pub(super) fn list(&mut self, lists: Vec<Value>, evidence: Evidence) -> bool {
        let mut is_open = false;
        for item in self.flow.each(lists, Flow::elements) {
            let before = self.findings.len();
            is_open |= self.collect(evidence, |flow| definition::names(flow, item));
            is_open |= self.findings.len() == before && Keys::of(&mut self.flow, item).description;
        }
        is_open
    }
}

/// The names in a call whose first argument, or second after a server, is a name or a definition.
pub(super) fn declared(flow: &mut Flow, args: List) -> Vec<Named> {
    let first = named_at(flow, args, 0);
    if first.iter().all(|named| named.name == Value::Unknown) && has_name_second(flow, args) {
        return named_at(flow, args, 1);
    }
    first
}

fn named_at(flow: &mut Flow, args: List, position: u32) -> Vec<Named> {
    let mut names = Vec::new();
    for value in flow.argument(args, position, None) {
        if matches!(value, Value::Text(..) | Value::Unknown) {
            names.push(Named { name: value, details: Details::Argument(args, position + 1) });
        } else if Keys::of(flow, value).could_define() {
            names.extend(definition::names(flow, value));
        }
    }
    names
}

/// Whether the second argument is a definition, or a name with a description after it.
fn has_name_second(flow: &mut Flow, args: List) -> bool {
    flow.argument(args, 1, None).into_iter().any(|second| match flow.text(second) {
        Some(text) if words::is_tool_name(text) => {
            flow.argument(args, 2, None).into_iter().any(|third| {
                let keys = Keys::of(flow, third);
                keys.description || keys.input_schema || flow.text(third).is_some()
            })
        }
        _ => {
            let keys = Keys::of(flow, second);
            keys.name && keys.description
        }
    })
}
