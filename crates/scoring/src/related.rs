//! Servers that resemble each other: by shared uncommon tools, or else by wording.
//!
//! ```
//! use tooltally_scoring::related::{Basis, Index, Server};
//!
//! let tools = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
//! let (a, b) = (tools(&["search", "get_tides"]), tools(&["getTides", "get_swell"]));
//! let c = tools(&["search", "find_recipe"]);
//! let index = Index::new(&[
//!     Server { name: "tides", description: "Tide tables for harbours", tools: &a },
//!     Server { name: "surf", description: "Surf reports", tools: &b },
//!     Server { name: "cook", description: "Dinner ideas", tools: &c },
//!     Server { name: "ports", description: "Harbours and their tides", tools: &[] },
//! ]);
//!
//! let related = |server| index.related(server, 5).map(|found| (found.basis, found.servers));
//! assert_eq!(related(0), Some((Basis::Tools, vec![1])));
//! assert_eq!(related(2), None); // everyone has a `search`
//! assert_eq!(related(3), Some((Basis::Wording, vec![0])));
//! ```

use foldhash::{HashMap, HashSet};

use crate::named::named;
use crate::words::each_word;

/// How many index entries are read for one server, so that the work does not grow with the
/// catalogue. Its rarest terms are read first, so only the weakest candidates are dropped.
const MAX_POSTINGS: usize = 400;
/// A term is common when more than this share of the servers, and more than `MIN_COMMON`, have it.
const COMMON_SHARE: f32 = 0.05;
const MIN_COMMON: f32 = 20.0;
/// The least cosine similarity that counts as related.
const MIN_SIMILARITY: f32 = 0.08;

/// Words that say nothing of a subject. A tool whose name has no other carries no weight.
const STOP_WORDS: &str = "a about access add agent ai all allow an and any api are as assistant at \
    based be by call can capability check claude client config context create data delete describe \
    detail directly echo enable enhance execute fetch find for from get has health healthcheck hello \
    help id in info information integrate integration interact into io is it item its like list llm \
    mcp me model more of official on or over ping protocol provide providing query read remove \
    resource result run seamless seamlessly search server service set simple status such support \
    test that the their this through to tool update use user using version via which whoami with \
    write you your";

/// What is known of one server.
#[derive(Debug, Clone, Copy, Default)]
pub struct Server<'a> {
    /// Its name for people.
    pub name: &'a str,
    /// What it says it does.
    pub description: &'a str,
    /// The names of its tools, if any are known.
    pub tools: &'a [String],
}

named! {
    /// What related servers have in common.
    pub enum Basis {
        /// Uncommon tools.
        Tools = "tools",
        /// Uncommon words in their names and descriptions.
        Wording = "wording",
    }
}

/// The servers that are most like one.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    /// What they have in common with it. Show this, as wording is the weaker evidence.
    pub basis: Basis,
    /// Their positions in the slice that was indexed: the closest first, then the earliest.
    pub servers: Vec<usize>,
}

/// A catalogue prepared for finding related servers, in time linear in its size.
#[derive(Debug)]
pub struct Index {
    tools: Terms,
    words: Terms,
}

impl Index {
    /// Indexes the servers. Sort them by id first, so that ties fall the same way every time.
    pub fn new(servers: &[Server<'_>]) -> Self {
        let stop_words: HashSet<_> = STOP_WORDS.split_ascii_whitespace().collect();
        let (mut tools, mut words) = (Collector::default(), Collector::default());
        let mut name = String::new();
        for server in servers {
            tools.next_server();
            for tool in server.tools {
                let mut has_subject = false;
                name.clear();
                each_word(tool, |word| {
                    has_subject = has_subject || !stop_words.contains(word);
                    name.push_str(word);
                });
                if has_subject {
                    tools.add(&name);
                }
            }
            words.next_server();
            for text in [server.name, server.description] {
                each_word(text, |word| {
                    if word.len() > 1 && !stop_words.contains(word) {
                        words.add(word);
                    }
                });
            }
        }
        Self { tools: tools.finish(), words: words.finish() }
    }

    /// Up to `limit` servers like the one at position `server`, or `None` if there is none.
    pub fn related(&self, server: usize, limit: usize) -> Option<Related> {
        let by = |basis, terms: &Terms| {
            let servers = terms.nearest(server, limit)?;
            (!servers.is_empty()).then_some(Related { basis, servers })
        };
        by(Basis::Tools, &self.tools).or_else(|| by(Basis::Wording, &self.words))
    }
}

/// Numbers terms as they are first seen.
#[derive(Default)]
struct Collector {
    numbers: HashMap<Box<str>, u32>,
    terms: Terms,
}

impl Collector {
    fn next_server(&mut self) {
        self.terms.of_server.push(Vec::new());
    }

    fn add(&mut self, term: &str) {
        let Terms { of_server, servers_with, .. } = &mut self.terms;
        let number = self.numbers.get(term).copied().unwrap_or_else(|| {
            self.numbers.insert(term.into(), servers_with.len() as u32);
            servers_with.push(Vec::new());
            servers_with.len() as u32 - 1
        });
        let server = of_server.len() - 1;
        let holders = &mut servers_with[number as usize];
        if holders.last() != Some(&(server as u32)) {
            holders.push(server as u32);
            of_server[server].push(number);
        }
    }

    fn finish(self) -> Terms {
        let Terms { mut of_server, servers_with, .. } = self.terms;
        let population = of_server.iter().filter(|terms| !terms.is_empty()).count() as f32;
        let holders = |term: &u32| servers_with[*term as usize].len();
        let common = (COMMON_SHARE * population).max(MIN_COMMON);
        let weight = |holders: &Vec<u32>| (1.0 + population / holders.len() as f32).ln().powi(2);
        let weights: Vec<_> = servers_with.iter().map(weight).collect();
        let mut lengths = Vec::with_capacity(of_server.len());
        for terms in &mut of_server {
            terms.retain(|term| holders(term) as f32 <= common);
            lengths.push(terms.iter().map(|&term| weights[term as usize]).sum::<f32>().sqrt());
            terms.retain(|term| holders(term) > 1);
            terms.sort_by_key(holders);
        }
        Terms { of_server, servers_with, weights, lengths }
    }
}

/// An inverted index of tool names or of words.
#[derive(Debug, Default)]
struct Terms {
    /// The uncommon terms that each server shares with another, the rarest first.
    of_server: Vec<Vec<u32>>,
    servers_with: Vec<Vec<u32>>,
    /// The square of each term's inverse document frequency.
    weights: Vec<f32>,
    /// The length of each server's vector.
    lengths: Vec<f32>,
}

impl Terms {
    fn nearest(&self, server: usize, limit: usize) -> Option<Vec<usize>> {
        let postings = self.of_server.get(server)?.iter().flat_map(|&term| {
            let weight = self.weights[term as usize];
            self.servers_with[term as usize].iter().map(move |&other| (other as usize, weight))
        });
        let mut shared = HashMap::<usize, f32>::default();
        for (other, weight) in postings.filter(|&(other, _)| other != server).take(MAX_POSTINGS) {
            *shared.entry(other).or_default() += weight;
        }
        let cosine = |(other, sum)| (sum / (self.lengths[server] * self.lengths[other]), other);
        let mut close: Vec<(f32, usize)> = shared.into_iter().map(cosine).collect();
        close.retain(|&(similarity, _)| similarity >= MIN_SIMILARITY);
        close.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        Some(close.into_iter().take(limit).map(|(_, other)| other).collect())
    }
}
