use tooltally_core::drift::read_tool_list;

const A: &str = r#"{"name":"a","inputSchema":{"z":1.0,"a":2}}"#;
const B: &str = r#"{"name":"b","inputSchema":{}}"#;

#[test]
fn every_common_wrapping_gives_the_same_verbatim_tools() {
    let handshake = r#"{"jsonrpc":"2.0","id":1,"result":{"capabilities":{"tools":{}}}}"#;
    let page = |tool, cursor| {
        format!(r#"{{"jsonrpc":"2.0","id":2,"result":{{"tools":[{tool}],"nextCursor":{cursor}}}}}"#)
    };
    let (first, last) = (page(A, r#""2""#), page(B, "null"));
    for saved in [
        format!("[{A},{B}]"),
        format!("\u{feff}{{\r\n  \"tools\": [\r\n{A},\r\n{B}]\r\n}}\r\n"),
        format!(r#"{{"jsonrpc":"2.0","id":2,"result":{{"tools":[{A},{B}]}}}}"#),
        format!(r#"{{"server":"npm:a","outcome":"worked","tools":[{A},{B}]}}"#),
        format!("{A}\n{B}\n"),
        format!("{handshake}\n{first}\n{last}\n"),
        format!("[{handshake},{first},{last}]"),
        format!(": ping\r\nevent: message\r\ndata: {first}\r\n\r\nid: 2\r\ndata:{last}\r\n\r\n"),
    ] {
        let tools = read_tool_list(saved.as_bytes()).unwrap_or_else(|e| panic!("{saved}: {e}"));
        assert!(tools.items().iter().map(|item| item.json()).eq([A, B]), "{saved}");
    }
    assert!(read_tool_list(br#"{"tools":[]}"#).unwrap().is_empty());
}

#[test]
fn what_is_not_one_whole_list_is_refused_with_the_cause() {
    let deep = "[".repeat(100_000);
    let causes = [
        &b""[..],
        b"{\"mcpServers\":{}}",
        b"[1,2]",
        b"{\"tools\":[\n{\"name\":\"a\"},]}",
        b"{\"tools\":[{\"name\":\"a\"}],\"nextCursor\":\"2\"}",
        b"{\"tools\":[]}\n{\"tools\":[]}",
        b"{\"server\":\"npm:a\",\"outcome\":\"no_answer\",\"tools\":null}",
        b"{\"outcome\":\"partial\",\"reason\":\"list_cut_short\",\"tools\":[{\"name\":\"a\"}]}",
        b"{\"jsonrpc\":\"2.0\",\"id\":2,\"error\":{\"code\":-32601}}",
        b"\xff\xfe[\0]\0",
        deep.as_bytes(),
    ]
    .map(|saved| read_tool_list(saved).unwrap_err().to_string());
    insta::assert_snapshot!(causes.join("\n"), @r"
    it holds no tool list; expected an array of tools, or an object with `tools`
    it holds no tool list; expected an array of tools, or an object with `tools`
    its entries have no `name`, so it is not a tool list
    it is not valid JSON: expected value at line 2 column 14
    its last page has a `nextCursor`, so the list is incomplete; append the other pages
    it holds more than one tool list; save each in a file of its own
    it records a listing that failed, so it holds no tool list
    it records a listing that was cut short, so the list is incomplete
    it records a listing that failed, so it holds no tool list
    it is not UTF-8 text; save it as UTF-8
    it is not valid JSON: EOF while parsing a list at line 1 column 100000
    ");
}
