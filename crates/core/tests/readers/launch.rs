use proptest::prelude::*;
use tooltally_core::launch::{Command, Launch};

fn read(line: &str) -> Command {
    Command::read(&shlex::split(line).unwrap()).unwrap()
}

fn describe(line: &str) -> String {
    match read(line).launch {
        Launch::Package(p) => {
            let version = p.version.map(|version| format!("@{version}")).unwrap_or_default();
            let program = p.program.map(|program| format!(" as {program}")).unwrap_or_default();
            format!("{}{version}{program} {}", p.id, p.args.join(" ")).trim().to_owned()
        }
        Launch::Remote { url, headers, sse } => format!("{url} {headers:?} sse={sse}"),
        Launch::Image { name, .. } => format!("oci:{name}"),
        Launch::Local { program, .. } => format!("local {program}"),
    }
}

#[test]
fn launchers_are_seen_through() {
    for (line, expected) in [
        ("npx -y @a/tides@latest --metric", "npm:@a/tides --metric"),
        ("npx --registry https://r.example tides@1.2.3", "npm:tides@1.2.3"),
        ("npx --yes --package=@a/kit@^2 tides -p 1", "npm:@a/kit@^2 as tides -p 1"),
        ("npx -p other -p @a/tides tides", "npm:@a/tides as tides"),
        (r"'C:\Program Files\nodejs\NPX.cmd' tides", "npm:tides"),
        ("npm exec --yes -- tides -v", "npm:tides -v"),
        ("npm exec tides -- -v", "npm:tides -v"),
        ("bunx --bun tides", "npm:tides"),
        ("bun x tides", "npm:tides"),
        ("pnpm --silent dlx tides", "npm:tides"),
        ("pnpm --package=kit dlx tides", "npm:kit as tides"),
        ("yarn dlx -q tides", "npm:tides"),
        ("deno run -A npm:tides@2.0.0 x", "npm:tides@2.0.0 x"),
        ("uvx Tide_Tables@latest --utc", "pypi:tide-tables --utc"),
        ("uvx --python 3.12 --with extra tides==1.0", "pypi:tides@1.0"),
        ("uvx --from 'tides[cli]>=2' tide serve", "pypi:tides@>=2 as tide serve"),
        ("uv -q tool run tides", "pypi:tides"),
        ("pipx run --spec tides==1.0 tide", "pypi:tides@1.0 as tide"),
        ("python3 -m pipx run tides", "pypi:tides"),
        ("cmd /C npx -y tides", "npm:tides"),
        ("cmd.exe /d /c 'npx -y tides x'", "npm:tides x"),
        ("bash -lc 'A=1 exec uvx tides'", "pypi:tides"),
        ("wsl -d Debian env A=1 npx tides", "npm:tides"),
        ("docker run -i --rm -e KEY -v a:b ghcr.example/a/b:1.0 stdio", "oci:ghcr.example/a/b"),
        ("podman run -it --network=host -eA=1 localhost:5000/a@sha256:00", "oci:localhost:5000/a"),
        ("docker --context x container run --pull always --init a/b", "oci:a/b"),
        (
            "cmd /c npx -y mcp-remote@0.1 --header 'A: b:c' https://t.example/?a=1&b=2 9000 --transport sse-only",
            r#"https://t.example/?a=1&b=2 [("A", "b:c")] sse=true"#,
        ),
    ] {
        assert_eq!(describe(line), expected, "{line}");
    }
}

#[test]
fn what_is_not_a_registry_package_stays_a_local_command() {
    for (line, program) in [
        ("npx ./server", "npx"),
        ("npx github:a/b", "npx"),
        ("npx a/b", "npx"),
        ("npx -y tsx src/index.ts", "npx"),
        ("npx --no-install tides", "npx"),
        ("npx", "npx"),
        ("bun tides", "bun"),
        ("uvx --from git+https://git.example/a/b tides", "uvx"),
        ("uvx --from . tides", "uvx"),
        ("uv run tides", "uv"),
        ("cmd /c cd x '&&' npx tides", "cmd"),
        ("sh -c 'cd x && npx tides'", "sh"),
        ("sh -c 'npx tides $KEY'", "sh"),
        ("docker exec -i box tides", "docker"),
    ] {
        assert_eq!(describe(line), format!("local {program}"), "{line}");
    }
}

#[test]
fn only_an_exact_version_is_pinned() {
    for (line, floats) in [
        ("npx a", true),
        ("npx a@next", true),
        ("npx a@1", true),
        ("npx a@^1.2.3", true),
        ("npx a@1.2.3", false),
        ("uvx a>=1", true),
        ("uvx a==1.*", true),
        ("uvx a==1.0", false),
    ] {
        let Launch::Package(package) = read(line).launch else { panic!("{line}") };
        assert_eq!(package.floats(), floats, "{line}");
    }
}

proptest! {
    #[test]
    fn a_package_keeps_its_own_arguments(args in prop::collection::vec("[-=a-zé@ ]{0,6}", 0..5)) {
        for launcher in ["npx", "uvx"] {
            let words = [vec![launcher.to_owned(), "tides".to_owned()], args.clone()].concat();
            let Launch::Package(package) = Command::read(&words).unwrap().launch else { panic!() };
            prop_assert_eq!(&package.args, &args);
        }
    }
}
