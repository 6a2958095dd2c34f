//! A score, with the sum that gives it.

use askama::Template;
use tooltally_scoring::{Formula, Input, Kind, Score, Term};

use super::{figures as f, wording};

#[derive(Template)]
#[template(path = "parts/working.html")]
pub(super) struct Working<'a> {
    pub score: &'a Score,
}

impl Working<'_> {
    /// The measured inputs of a term. Where there are several, each has its own points.
    fn inputs(&self, term: &Term<'_>) -> String {
        let formula = self.score.formula();
        let shown = |Input { name, value, scaled, .. }: &Input| {
            let column = formula.columns().iter().find(|column| column.name == *name);
            let value = match column.map(|column| column.kind) {
                Some(Kind::Flag) => if *value > 0.0 { "yes" } else { "no" }.to_owned(),
                Some(Kind::Growth) => f::growth(value),
                _ => f::exact(value),
            };
            let points = (term.inputs.len() > 1).then(|| format!(" ({scaled:.0})"));
            let label = (*name != term.name).then(|| wording::title(name) + ": ");
            [label.unwrap_or_default(), value, points.unwrap_or_default()].concat()
        };
        match term.inputs {
            [] => "Not measured".to_owned(),
            // The benchmark's inputs equal its points, which are shown already.
            _ if formula == Formula::Benchmark => String::new(),
            inputs => inputs.iter().map(shown).collect::<Vec<_>>().join("; "),
        }
    }

    fn discount(&self) -> Option<f64> {
        self.score.coverage().filter(|factor| *factor < 0.9995)
    }
}
