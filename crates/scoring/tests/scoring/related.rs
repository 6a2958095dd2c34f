use tooltally_scoring::related::{Basis, Index, Server};

use crate::corpus::{self, member};

fn index(tools: &[Vec<String>]) -> Index {
    Index::new(&tools.iter().map(|tools| Server { tools, ..Server::default() }).collect::<Vec<_>>())
}

fn lists(lists: &[&str]) -> Vec<Vec<String>> {
    lists.iter().map(|names| names.split(' ').map(str::to_owned).collect()).collect()
}

#[test]
fn more_and_rarer_shared_tools_rank_first() {
    let index = index(&lists(&[
        "tide swell wind",
        "wind x",
        "tide y",
        "wind z",
        "tide swell",
        "get search",
        "wind w",
    ]));
    assert_eq!(index.related(0, 9).unwrap().servers, [4, 2, 1, 3, 6]);
    assert_eq!(index.related(0, 1).unwrap().servers, [4]);
    assert_eq!((index.related(5, 9), index.related(7, 9)), (None, None));
}

#[test]
fn a_tool_that_most_servers_have_carries_no_weight() {
    let tools: Vec<_> =
        (0..100).map(|at| vec!["frobnicate".into(), format!("own{}", at.max(1))]).collect();
    let index = index(&tools);
    assert_eq!(index.related(0, 5).unwrap().servers, [1]);
    assert_eq!(index.related(50, 5), None);
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_real_neighbours_mostly_share_a_label() {
    let servers = corpus::servers();
    let names = |server: &corpus::Server| {
        server.tools.iter().map(|tool| member(tool, "name").to_owned()).collect()
    };
    let tools: Vec<Vec<_>> = servers.iter().map(names).collect();
    let known = servers.iter().zip(&tools).map(|(server, tools)| Server {
        name: &server.name,
        description: &server.description,
        tools,
    });
    let index = Index::new(&known.collect::<Vec<_>>());
    for &basis in Basis::ALL {
        let nearest =
            |at| Some((at, index.related(at, 1).filter(|found| found.basis == basis)?.servers[0]));
        let label = |at: usize| servers[at].category.as_ref();
        let pairs: Vec<_> = (0..servers.len())
            .filter_map(nearest)
            .filter_map(|(a, b)| label(a).zip(label(b)))
            .collect();
        let alike = pairs.iter().filter(|(a, b)| a == b).count();
        println!("by {basis}: {alike} of {} nearest servers have the same label", pairs.len());
        // Two servers picked at random share a label about one time in twelve.
        assert!(pairs.len() > 100 && 4 * alike > pairs.len());
    }
}
