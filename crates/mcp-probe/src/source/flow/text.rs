//! Strings that are built from other strings.

use regex::RegexBuilder;

use super::{Env, Flow, Value, Values};
use crate::source::code::{Expr, ExprId, List};

const MAX_TEXT_BYTES: usize = 64 << 10;
/// A template with more possible results than this describes no fixed set of tools.
const MAX_COMBINATIONS: usize = 1_000;
const MAX_REGEX_BYTES: usize = 1 << 20;
const STEPS_PER_REGEX: usize = 200;
const STEPS_PER_TEST: usize = 2_000;

/// A partly built string. Its origin is the literal most likely to differ between tools.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    origin: Option<(Rank, ExprId)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Punctuation,
    Constant,
    Varying,
}

impl Flow<'_> {
    /// Both branches of `?:` count, unless one builds a string. In `p ? p + name : name`,
    /// a `p` that is fixed in the source picks the branch. Otherwise only the plain name is kept.
    pub(super) fn choice(&mut self, test: ExprId, branches: [ExprId; 2], env: Env) -> Values {
        let is_template = |flow: &Self, id| matches!(flow.code().expr(id), Expr::Concat(_));
        if !branches.iter().any(|&branch| is_template(self, branch)) {
            return self.each(branches, |flow, branch| flow.eval(branch, env));
        }
        let tested = self.with_fuel(STEPS_PER_TEST, |flow| flow.eval(test, env));
        let mut texts = tested.iter().filter_map(|&value| self.text(value)).map(str::is_empty);
        if let Some(is_empty) = texts.next().filter(|&first| texts.all(|other| other == first)) {
            let mut values = self.eval(branches[usize::from(is_empty)], env);
            values.extend(tested.iter().find(|value| **value == Value::Unknown));
            return values;
        }
        let mut values = self.each(branches, |flow, branch| flow.eval(branch, env));
        if let Some(&plain) = branches.iter().find(|&&branch| !is_template(self, branch)) {
            let plain = self.eval(plain, env);
            self.spend(plain.len() * values.len() / 8);
            let is_variant = |value: Value| {
                let mut stems = plain.iter().filter_map(|&stem| self.text(stem));
                let text = self.text(value).filter(|_| !plain.contains(&value));
                text.is_some_and(|text| stems.any(|stem| !stem.is_empty() && text.contains(stem)))
            };
            for value in values.iter_mut().filter(|value| is_variant(**value)) {
                *value = Value::Unknown;
            }
        }
        values
    }

    pub(super) fn join(&mut self, parts: List, separator: &str, env: Env) -> Values {
        let (mut drafts, mut is_open) = (vec![Draft::default()], false);
        for (position, part) in self.items(parts).into_iter().enumerate() {
            let values = self.eval(part, env);
            let separator = if position == 0 { "" } else { separator };
            let mut longer = Vec::new();
            for value in values {
                for draft in &drafts {
                    match self.extended(draft, separator, part, value) {
                        Some(draft) => longer.push(draft),
                        None => is_open = true,
                    }
                }
                if longer.len() > MAX_COMBINATIONS || !self.spend(drafts.len()) {
                    return vec![Value::Unknown];
                }
            }
            drafts = longer;
            if drafts.is_empty() {
                break;
            }
        }
        let mut values = self.each(drafts, |flow, draft| {
            vec![draft.origin.map_or(Value::Unknown, |(_, origin)| flow.built(&draft.text, origin))]
        });
        values.extend(is_open.then_some(Value::Unknown));
        values
    }

    fn extended(
        &self,
        draft: &Draft,
        separator: &str,
        part: ExprId,
        value: Value,
    ) -> Option<Draft> {
        let mut draft = Draft { text: draft.text.clone() + separator, origin: draft.origin };
        match value {
            Value::Text(text, origin) => {
                let text = &self.code().symbols[text];
                let rank = match text.contains(char::is_alphanumeric) {
                    false => Rank::Punctuation,
                    true if self.is_constant(part) => Rank::Constant,
                    true => Rank::Varying,
                };
                draft.text += text;
                draft.origin = draft.origin.filter(|it| it.0 > rank).or(Some((rank, origin)));
            }
            // Before any text, `+` is arithmetic.
            Value::Number(number) if draft.origin.is_some() => draft.text += &number.to_string(),
            _ => return None,
        }
        (draft.text.len() <= MAX_TEXT_BYTES).then_some(draft)
    }

    fn is_constant(&self, id: ExprId) -> bool {
        match self.code().expr(id) {
            Expr::Text(..) => true,
            Expr::Var(variable) => !variable.is_local,
            Expr::Field(object, _) => self.is_constant(object),
            _ => false,
        }
    }

    fn built(&mut self, text: &str, origin: ExprId) -> Value {
        if text.len() > MAX_TEXT_BYTES || !self.spend(text.len() / 32) {
            return Value::Unknown;
        }
        Value::Text(self.package.code.symbols.intern(text), origin)
    }

    pub(super) fn call_text_method(
        &mut self,
        receiver: Value,
        method: &str,
        args: List,
        env: Env,
    ) -> Values {
        let changed = match (receiver, self.node(receiver)) {
            (Value::Node(_, inner), Expr::Array(parts)) if method == "join" => {
                let Some(separator) = self.only_text(args, 0, env) else {
                    return vec![Value::Unknown];
                };
                return self.join(parts, &separator, inner);
            }
            (Value::Text(text, origin), _) => {
                let text = self.code().symbols[text].to_owned();
                self.changed(&text, method, args, env).map(|text| self.built(&text, origin))
            }
            _ => None,
        };
        vec![changed.unwrap_or(Value::Unknown)]
    }

    fn changed(&mut self, text: &str, method: &str, args: List, env: Env) -> Option<String> {
        match method {
            "trim" => Some(text.trim().to_owned()),
            "toLowerCase" => Some(text.to_lowercase()),
            "toUpperCase" => Some(text.to_uppercase()),
            "replace" | "replaceAll" => self.replaced(text, method == "replaceAll", args, env),
            _ => None,
        }
    }

    fn replaced(&mut self, text: &str, all: bool, args: List, env: Env) -> Option<String> {
        let replacement = self.only_text(args, 1, env)?;
        if text.len().saturating_mul(replacement.len()) > MAX_TEXT_BYTES * 16 {
            return None;
        }
        let [pattern] = self.argument(args, 0, env)[..] else { return None };
        let (pattern, all, ignore_case) = match self.node(pattern) {
            Expr::Regex { source, global, ignore_case } => {
                (self.code().symbols[source].to_owned(), global, ignore_case)
            }
            _ => (regex::escape(self.text(pattern)?), all, false),
        };
        self.spend(STEPS_PER_REGEX);
        let mut builder = RegexBuilder::new(&pattern);
        let regex =
            builder.case_insensitive(ignore_case).size_limit(MAX_REGEX_BYTES).build().ok()?;
        // To this library, `$1_x` is a group called `1_x`.
        let replacement = (1..=9).fold(replacement.replace("$&", "${0}"), |text, group| {
            text.replace(&format!("${group}"), &format!("${{{group}}}"))
        });
        Some(regex.replacen(text, usize::from(!all), replacement).into_owned())
    }

    fn only_text(&mut self, args: List, position: u32, env: Env) -> Option<String> {
        let [value] = self.argument(args, position, env)[..] else { return None };
        self.text(value).map(str::to_owned)
    }
}
