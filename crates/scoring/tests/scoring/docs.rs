//! The generated parts of two pages under `docs/`. `UPDATE_EXPECT=1` writes them again.

use std::fmt::Write;
use std::path::Path;

use tooltally_scoring::categories::Category;
use tooltally_scoring::rules::{RULES, Severity};
use tooltally_scoring::{Formula, Weights, method};

const MARKER: &str = "<!-- The rest is generated: UPDATE_EXPECT=1 cargo test -p tooltally-scoring --all-features docs -->\n";

fn assert_current(page: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let (written, _) = text.split_once(MARKER).expect("the page has the marker");
    expect_test::expect_file![path].assert_eq(&[written, MARKER, generated].concat());
}

fn grouped(number: f64) -> String {
    let mut text = number.to_string();
    let digits = text.find('.').unwrap_or(text.len());
    (1..digits)
        .rev()
        .filter(|at| (digits - at).is_multiple_of(3))
        .for_each(|at| text.insert(at, ','));
    text
}

#[test]
fn the_page_on_scores_is_current() -> std::fmt::Result {
    let mut page = String::new();
    for &formula in Formula::ALL {
        let method = method::of(formula, Weights::standard());
        writeln!(page, "\n## `{formula}`\n\n{} {}\n", formula.meaning(), method.summary)?;
        writeln!(
            page,
            "| Column | Holds | Meaning | Scores 0 at | Scores 100 at |\n|---|---|---|--:|--:|"
        )?;
        for column in formula.columns() {
            let scale = method.scales.iter().find(|(name, _)| *name == column.name);
            let [zero, full] = scale
                .map(|(_, scale)| [scale.zero(), scale.full()].map(grouped))
                .unwrap_or_default();
            writeln!(
                page,
                "| `{}` | {} | {} | {zero} | {full} |",
                column.name, column.kind, column.meaning
            )?;
        }
        writeln!(page, "\n```toml\n[{formula}]")?;
        for (name, number) in method.terms.iter().chain(&method.points) {
            writeln!(page, "{name} = {number}")?;
        }
        writeln!(page, "```\n")?;
        method.notes.iter().try_for_each(|note| writeln!(page, "- {note}"))?;
    }
    for topic in method::all_topics() {
        writeln!(page, "\n## {}\n\n{}", topic.title, topic.paragraphs.join("\n\n"))?;
        if topic.title == "Categories" {
            writeln!(page, "\n| Category | For |\n|---|---|")?;
            Category::ALL.iter().try_for_each(|category| {
                writeln!(page, "| `{category}` | {} |", category.meaning())
            })?;
        }
    }
    assert_current("scores.md", &page);
    Ok(())
}

#[test]
fn the_page_on_text_rules_is_current() -> std::fmt::Result {
    let spelled = |c: char| match c {
        '|' => r"\|".to_owned(),
        '\n' => "⏎".to_owned(),
        ' '..='~' => c.to_string(),
        _ => format!("<U+{:04X}>", u32::from(c)),
    };
    let mut page = String::new();
    for &severity in Severity::ALL.iter().rev() {
        writeln!(
            page,
            "\n## Severity `{severity}`\n\n{}\n\n| Rule | The text | Examples |\n|---|---|---|",
            severity.meaning()
        )?;
        for rule in RULES.iter().filter(|rule| rule.severity == severity) {
            let examples = rule
                .examples
                .iter()
                .map(|text| format!("`{}`", text.chars().map(spelled).collect::<String>()));
            writeln!(
                page,
                "| `{}` | {} | {} |",
                rule.id,
                rule.summary,
                examples.collect::<Vec<_>>().join("<br>")
            )?;
        }
    }
    assert_current("text-rules.md", &page);
    Ok(())
}
