//! READMEs, skill files and other texts in repositories.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use tooltally_net::{Request, Response};

use super::{SERVICE, about, graphql::Query};
use crate::{Fetched, Http, Problem, RepositoryId, Result};

/// The most files that one call of [`readmes`] or [`blobs`] should ask for.
pub const FILE_BATCH: usize = 25;

const MAX_SKILL_BYTES: u64 = 512 << 10;
const TREE_LIMIT: usize = 64 << 20;
const SYMLINK_MODE: &str = "120000";

// Paths are case-sensitive, so each usual spelling is asked for.
const README_FIELDS: &str = r#"fragment F on Repository{
readme: object(expression:"HEAD:README.md"){...T} lower: object(expression:"HEAD:readme.md"){...T}
title: object(expression:"HEAD:Readme.md"){...T} rst: object(expression:"HEAD:README.rst"){...T}}
fragment T on Blob{text}"#;

/// Some of the files in a repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tree {
    /// Each file's path, and Git's hash of it.
    pub files: Vec<(String, String)>,
    /// Whether the repository has too many files for GitHub to list.
    pub truncated: bool,
}

#[derive(Deserialize)]
struct Readmes {
    readme: Option<Blob>,
    lower: Option<Blob>,
    title: Option<Blob>,
    rst: Option<Blob>,
}

#[derive(Deserialize)]
struct Object {
    object: Option<Blob>,
}

#[derive(Deserialize)]
struct Blob {
    text: Option<String>,
}

#[derive(Deserialize)]
struct Encoded {
    content: String,
}

#[derive(Deserialize)]
struct TreeBody {
    tree: Vec<TreeEntry>,
    #[serde(default)]
    truncated: bool,
}

#[derive(Deserialize)]
struct TreeEntry {
    path: String,
    sha: String,
    size: Option<u64>,
    #[serde(default)]
    mode: String,
}

/// For each file, its text or why it could not be read.
type Texts = Vec<Result<Option<String>>>;

/// The READMEs of up to [`FILE_BATCH`] repositories, in the order given. It needs a token.
pub async fn readmes(http: &Http, ids: &[&RepositoryId]) -> Result<Texts> {
    let mut query = Query::default();
    ids.iter().for_each(|id| query.select(id, "...F"));
    let first = |found: Readmes| {
        [found.readme, found.lower, found.title, found.rst].into_iter().find_map(|blob| blob?.text)
    };
    let found = query.send(http, README_FIELDS).await?;
    Ok(found.into_iter().map(|found| Ok(found?.and_then(first))).collect())
}

/// One repository's README, with or without a token.
pub async fn readme(http: &Http, id: &RepositoryId) -> Result<Option<String>> {
    decoded(http, about(id, &["readme"])).await
}

/// The texts of up to [`FILE_BATCH`] files, each given by its repository and Git's hash of it. One
/// that is gone or is not text is `None`. It needs a token.
pub async fn blobs(http: &Http, files: &[(&RepositoryId, &str)]) -> Result<Texts> {
    let mut query = Query::default();
    for (at, (id, hash)) in files.iter().enumerate() {
        query.variable(&format!("b{at}"), "GitObjectID", hash);
        query.select(id, &format!("object(oid:$b{at}){{... on Blob{{text}}}}"));
    }
    let found = query.send::<Object>(http, "").await?;
    Ok(found.into_iter().map(|found| Ok(found?.and_then(|found| found.object?.text))).collect())
}

/// One file's text, with or without a token.
pub async fn blob(http: &Http, id: &RepositoryId, hash: &str) -> Result<Option<String>> {
    decoded(http, about(id, &["git", "blobs", hash])).await
}

/// The `SKILL.md` files on a repository's default branch, except links and files over 512 KiB.
pub async fn skill_files(
    http: &Http,
    id: &RepositoryId,
    etag: Option<&str>,
) -> Result<Fetched<Tree>> {
    let request = about(id, &["git", "trees", "HEAD"]).query("recursive", 1).limit(TREE_LIMIT);
    let is_skill = |entry: &TreeEntry| {
        entry.path.rsplit('/').next() == Some("SKILL.md")
            && entry.mode != SYMLINK_MODE
            && entry.size.is_some_and(|size| size <= MAX_SKILL_BYTES)
    };
    let read = |response: &Response| {
        // An empty repository has no tree.
        let body: Option<TreeBody> =
            if response.status == 409 { None } else { response.json_if_found()? };
        Ok(body.map(|body| Tree {
            files: body.tree.into_iter().filter(is_skill).map(|e| (e.path, e.sha)).collect(),
            truncated: body.truncated,
        }))
    };
    http.send(&SERVICE, request.unless_unchanged(etag), |response| response.fetched(read)).await
}

async fn decoded(http: &Http, request: Request) -> Result<Option<String>> {
    http.send(&SERVICE, request, |response| {
        let Some(Encoded { content }) = response.json_if_found()? else { return Ok(None) };
        let bytes = BASE64_STANDARD.decode(content.replace('\n', ""));
        let bytes = bytes.map_err(|_| Problem::shape("a file that is not base64"))?;
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    })
    .await
}
