//! One GraphQL query about many repositories.

use std::collections::HashMap;
use std::fmt::Write;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::SERVICE;
use crate::{Http, Problem, RepositoryId, Result};

const ANSWER_LIMIT: usize = 64 << 20;

/// Builds a query. Names are passed as variables, so they cannot inject GraphQL.
#[derive(Default)]
pub(super) struct Query {
    declarations: Vec<String>,
    variables: Map<String, Value>,
    selections: String,
    on_github: Vec<bool>,
}

#[derive(Deserialize)]
struct Body<T> {
    data: Option<HashMap<String, Option<T>>>,
    #[serde(default)]
    errors: Vec<QueryError>,
}

#[derive(Deserialize)]
struct QueryError {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    path: Vec<Value>,
    #[serde(default)]
    message: String,
}

impl Query {
    pub(super) fn variable(&mut self, name: &str, kind: &str, value: &str) {
        self.declarations.push(format!("${name}:{kind}!"));
        self.variables.insert(name.to_owned(), value.into());
    }

    pub(super) fn select(&mut self, repository: &RepositoryId, fields: &str) {
        let at = self.on_github.len();
        self.on_github.push(repository.is_on_github());
        self.variable(&format!("o{at}"), "String", repository.owner());
        self.variable(&format!("n{at}"), "String", repository.name());
        let _ =
            writeln!(self.selections, "r{at}: repository(owner:$o{at},name:$n{at}){{{fields}}}");
    }

    /// The answer for each repository in turn: found, not found, or lost to a partial failure.
    pub(super) async fn send<T: DeserializeOwned>(
        self,
        http: &Http,
        fragment: &str,
    ) -> Result<Vec<Result<Option<T>>>> {
        if self.on_github.is_empty() {
            return Ok(Vec::new());
        }
        let query =
            format!("query({}){{\n{}}}\n{fragment}", self.declarations.join(","), self.selections);
        let body = json!({"query": query, "variables": self.variables}).to_string();
        let request = super::request(["graphql"]).quota("graphql").limit(ANSWER_LIMIT);
        let is_batch = self.on_github.len() > 1;
        let answer = http.send(&SERVICE, request.post("application/json", body), |response| {
            if is_batch && matches!(response.status, 502 | 504) {
                return Err(Problem::Batch(format!("HTTP {}", response.status)));
            }
            let Body::<T> { data, errors } = response.json()?;
            let is_too_much = |error: &QueryError| {
                error.message.contains("Resource limits") || error.message.contains("timeout")
            };
            if is_batch && errors.iter().any(is_too_much) {
                return Err(Problem::Batch("over its resource limits".into()));
            }
            Ok((data.ok_or_else(|| Problem::shape("no data"))?, errors))
        });
        let (mut data, errors) = answer.await?;
        let each = self.on_github.iter().enumerate().map(|(at, on_github)| {
            let alias = format!("r{at}");
            let is_missing = |error: &QueryError| {
                error.kind.as_deref() == Some("NOT_FOUND") && error.path == [alias.as_str()]
            };
            match data.remove(&alias).flatten() {
                _ if !on_github => Err(SERVICE.error(Problem::BadName)),
                None if !errors.iter().any(is_missing) => {
                    Err(SERVICE.error(Problem::Incomplete("it left a repository out")))
                }
                found => Ok(found),
            }
        });
        Ok(each.collect())
    }
}
