//! Evidence in READMEs, descriptions and the names of variables.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Hit, Signal};
use crate::phrases::compile;

fn phrases(signal: Signal) -> &'static [&'static str] {
    match signal {
        Signal::ApiTokens => &[
            r"(?-i:«[A-Z][A-Z0-9_]*_(API_?KEY|ACCESS_KEY|SECRET_KEY|PRIVATE_KEY|TOKEN|SECRET|PASSWORD|PAT)»)",
            r"«(api[ _-]?(key|token)s?|(access|auth|bearer|bot)[ _-]tokens?|client[ _-]secret)»",
            r"«authorization.{1,4}bearer»",
        ],
        Signal::Filesystem => &[
            r"«file ?system (access|operations?|tools?|server)»|«local file ?system»",
            r"«(reads?|writes?|edits?|moves?|deletes?|manages?|access(es)?|search(es)?)(/\w+| and \w+)? (local |your |the )?(files|directories|folders)»",
            r"«(read|write|edit|move|delete)_files?»|«(list|create)_director(y|ies)»",
            r"«allowed (directories|folders|paths)»|«(saves?|writes?|downloads?) … to (disk|a local)»",
        ],
        Signal::ExternalWrites => &[
            r"«(send|post|publish)(s|es|ing)? (an? |new )?(e-?mails?|sms|tweets?|(slack|chat|direct|text) messages?|messages? to|comments?|payments?|transactions?)»",
            r"«(creat|updat|delet|clos)(e|es|ing)(,? (and |or )?(read|update|delete|edit|manage)s?)* (new )?(issues|pull requests|tickets|orders|invoices|calendar events|contacts|posts|records)»",
            r"«(place|execute|cancel)s? (an? )?(orders?|trades?|swaps?)»|«transfers? (funds|tokens|money)»",
        ],
        Signal::Database => &[
            r"«(postgres(ql)?|mysql|mongodb(\+srv)?|rediss?|sqlite|mssql|neo4j)://",
            r"(?-i:«(DATABASE|DB|POSTGRES|PG|MYSQL|MONGO(DB)?|REDIS)_?(URL|URI|HOST|DSN|PASSWORD)»)",
            r"«(postgres(ql)?|mysql|mariadb|mongodb|sqlite|redis|duckdb|clickhouse|sql server) (databases?|instances?|connections?)»",
            r"«sql (quer(y|ies)|statements?)»|«database connections?»|«connects? to … databases?»",
        ],
        Signal::Network => &[
            r"«(fetch|retriev|download|scrap|crawl)\w* … (urls?|web ?pages?|websites?|web content|the (web|internet))»",
            r"«(via|through|from|using|with|to|for|wraps|calls|queries) the … apis?»",
            r"«(rest|graphql|public|web|external|remote) apis?»|«web search»|«search(es)? the web»",
            r"«(makes?|sends?|making|sending) (https?|api|network) (requests?|calls?)»",
            r"«(internet|network) (access|connection|connectivity)»|«api rate limits?»",
        ],
    }
}

const DESTRUCTIVE: &[&str] = &[
    r"«(delete|drop|destroy|purge|wipe|truncate|deploy)_[a-z]+",
    r"«(delet(e|es|ing)|drops?|destroys?|overwrites?) (existing |your |all )?(files|directories|records|rows|tables|databases|resources|repositories|branches|messages|e-?mails)»",
    r"«(execut(e|es|ing)|runs?|running) (arbitrary|any|shell|terminal|system) (\w+ )?(commands?|code)»",
];

/// How much of a line, on each side of a mention, can deny it.
const DENIAL_BYTES: usize = 60;

static PATTERNS: LazyLock<Vec<(Hit, Regex)>> = LazyLock::new(|| {
    let signals = Signal::ALL.iter().map(|&signal| (Hit::Signal(signal), compile(phrases(signal))));
    signals.chain([(Hit::Destructive, compile(DESTRUCTIVE))]).collect()
});
static DENIED_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[r"(«(no|not|never|without|cannot|zero)|n't)»[*_]*( [\w*'-]+,?){0,4} [*_`]*$"])
});
static DENIED_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[r"^[*_`:]* (is |are )?(not|never|isn't|aren't) (needed|required|necessary|used)»"])
});

/// For each finding, the first line that shows it, and where in that line.
pub(super) fn findings(text: &str) -> impl Iterator<Item = (Hit, &str, usize)> {
    let bytes = text.as_bytes();
    PATTERNS.iter().filter_map(move |(finding, pattern)| {
        let found = pattern.find_iter(bytes).find(|found| {
            let before = &bytes[found.start().saturating_sub(DENIAL_BYTES)..found.start()];
            let after = &bytes[found.end()..bytes.len().min(found.end() + DENIAL_BYTES)];
            let same_line = |byte: &u8| *byte == b'\n';
            !DENIED_BEFORE.is_match(before.rsplit(same_line).next().unwrap_or_default())
                && !DENIED_AFTER.is_match(after.split(same_line).next().unwrap_or_default())
        })?;
        let (line, at) = crate::quote::line_at(text, found.start());
        Some((*finding, line, at))
    })
}
