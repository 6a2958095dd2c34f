use std::fs::File;

use insta::assert_snapshot;
use tooltally_test_support::{Project, Run, corpus};

const AGENTS: &str =
    "id,downloads_7d,stars,growth_30d\nheron,31000,,0\nkite,1250000,48200,0.25\n天気,,,\n";

fn with_agents() -> Project {
    let project = Project::new();
    project.write("agents.csv", AGENTS);
    project
}

#[test]
fn a_ranking_prints_as_columns_csv_or_the_working_of_a_row() {
    let project = with_agents();
    let run = |flags: &[&str]| project.run(&[&["score", "pulse", "agents.csv"], flags].concat());
    assert_snapshot!(run(&[]));
    assert_snapshot!(run(&["--csv", "--top", "1"]));
    assert_snapshot!(run(&["--explain", "heron"]));
    assert_snapshot!(run(&["--explain", "herron"]));
}

#[test]
fn json_has_the_working_and_null_for_a_row_with_nothing_measured() {
    let project = with_agents();
    let piped = File::open(project.path("agents.csv")).unwrap();
    let rows =
        Run::of(project.command(&["score", "pulse", "--json"]).stdin(piped)).expect_code(0).rows();
    assert_eq!((&rows[0]["id"], &rows[0]["rank"]), (&"kite".into(), &1.into()));
    assert_eq!(rows[0]["terms"][1]["inputs"][0]["value"], 48200.0);
    assert_eq!(rows[0]["missing"], serde_json::json!(["attention"]));
    assert!(rows[2]["id"] == "天気" && rows[2]["score"].is_null() && rows[2]["rank"].is_null());
}

#[test]
fn a_long_ranking_has_every_row_in_order() {
    let project = Project::new();
    let rows: String = (0..20_000).map(|count| format!("s{count},{count}\n")).collect();
    project.write("many.csv", format!("id,config_count\n{rows}"));
    let run = project.run(&["score", "usage", "many.csv", "--csv"]).expect_code(0);
    let ids = run.stdout.lines().skip(1).map(|line| line.split(',').next().unwrap());
    assert!(ids.eq((0..20_000).rev().map(|count| format!("s{count}"))));
}

#[test]
fn weights_come_from_toml_or_json_and_mistakes_are_placed() {
    let project = with_agents();
    let run = |weights: &str| {
        project.write("weights", weights);
        project.run(&[
            "score",
            "pulse",
            "agents.csv",
            "--weights",
            "weights",
            "--json",
            "--top",
            "1",
        ])
    };
    let toml = "[pulse]\nadoption = 0\nmomentum = 0\nattention = 0\nstars = { zero = 1, full = 9 }";
    assert_eq!(run(toml).row()["score"], 100.0);
    assert_eq!(
        run(r#"{"pulse": {"adoption": 0, "community": 0, "momentum": 0}}"#).row()["score"],
        serde_json::Value::Null
    );
    let mistakes =
        ["[pulse]\nadopton = 1", "[pulse]\nadoption = -1", "[pulse]\nadoption = \"1\"", ""];
    assert_snapshot!(mistakes.map(|text| run(text).expect_code(2).stderr).concat());
}

#[test]
fn a_bad_table_prints_nothing_and_says_where() {
    let project = Project::new();
    project.write("bad.csv", "id,stars\na,1\nb,-4\n");
    assert_snapshot!(project.run(&["score", "pulse", "bad.csv"]));
    project.write("latin1.csv", b"id,stars\ncaf\xe9,1\n");
    assert!(
        project.run(&["score", "pulse", "latin1.csv"]).expect_code(2).stderr.contains("CSV UTF-8")
    );
    assert!(
        project.run(&["score", "pulse", "absent.csv"]).expect_code(2).stderr.contains("absent.csv")
    );
}

#[test]
fn a_misspelt_column_is_ignored_with_a_warning() {
    let project = Project::new();
    project.write("typo.csv", "id,star,hn_30d,name,notes,description,homepage\na,9000,7,A,b,c,d\n");
    let run = project.run(&["score", "pulse", "typo.csv"]).expect_code(0);
    assert_eq!(run.stderr, "warning: ignored the column `star`; did you mean `stars`?\n");
}

#[test]
fn ids_stay_text_in_terminals_and_spreadsheets() {
    let project = Project::new();
    project.write("ids.csv", "id,stars\n=1+1,9000\n\"a,\"\"b\u{1b}[2J\u{9b}\",8000\n");
    let run =
        |flags: &[&str]| project.run(&[&["score", "pulse", "ids.csv"], flags].concat()).stdout;
    for flags in [&[][..], &["--csv"], &["--json"]] {
        assert!(!run(flags).contains(['\u{1b}', '\u{9b}']), "{flags:?}");
    }
    let csv = run(&["--csv"]);
    assert!(
        csv.contains("\n'=1+1,1,") && csv.contains("\n\"a,\"\"b<U+001B>[2J<U+009B>\",2,"),
        "{csv}"
    );
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_published_tables_give_their_published_scores_and_order() {
    for formula in ["usage", "library"] {
        let file = corpus(&format!("published-scores/{formula}.csv"));
        let run = Project::new()
            .run(&["score", formula, file.to_str().unwrap(), "--json"])
            .expect_code(0);
        let ours: Vec<_> =
            run.rows().iter().map(|row| format!("{:.3}", row["score"].as_f64().unwrap())).collect();
        let text = std::fs::read_to_string(file).unwrap();
        assert_eq!(
            ours,
            text.lines().skip(1).filter_map(|line| line.rsplit(',').next()).collect::<Vec<_>>()
        );
    }
}
