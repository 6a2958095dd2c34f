//! Installing from a Python index.

use serde_json::json;
use tooltally_test_support::python_index::{PythonIndex, SERVER_PY, wheel};
use tooltally_test_support::{CLOSED_PORT, Project};

use crate::{assert_reason, probe, tool_names};

fn start() -> (PythonIndex, Project) {
    let index = PythonIndex::start();
    let mut project = Project::new().with_installers().env("UV_DEFAULT_INDEX", &index.url());
    // A version manager's shim needs to find its versions.
    if let Some(pyenv) =
        std::env::home_dir().map(|home| home.join(".pyenv")).filter(|root| root.exists())
    {
        project = project.env("PYENV_ROOT", pyenv.to_str().unwrap());
    }
    (index, project)
}

fn server() -> String {
    SERVER_PY.replace("NAME", "'a'")
}

#[test]
#[ignore = "fetches uv"]
fn failures_get_their_reasons() {
    let (index, project) = start();
    index.add_wheel("tides", "", &server());
    index.add_wheel("lost", "Requires-Dist: nowhere\n", &server());
    index.add_wheel("future", "Requires-Python: >=3.97\n", &server());
    index.add_wheel("keyed", "", &format!("import os\nos.environ['TIDES_KEY']\n{}", server()));
    for (target, reason) in [
        ("pypi:Tides", "listed"),
        ("pypi:moons", "no_such_pypi_package"),
        ("pypi:tides@2.0", "no_such_pypi_version"),
        ("pypi:lost", "install_failed"),
        ("pypi:keyed", "needs_variable"),
    ] {
        assert_reason(&probe(&project, &[target]), reason);
    }
    let future = probe(&project, &["pypi:future"]);
    assert_reason(&future, "needs_newer_runtime");
    assert_eq!(future["hint"], "install Python 3.97 or later");

    let offline = project.env("UV_DEFAULT_INDEX", CLOSED_PORT);
    assert_reason(&probe(&offline, &["pypi:tides@1.0"]), "listed");
    assert_reason(&probe(&offline, &["pypi:tides"]), "registry_unavailable");
}

#[test]
#[ignore = "fetches uv, and needs bubblewrap"]
fn a_source_archive_is_built_confined_and_offline() {
    let (index, project) = start();
    let mark = project.path("../home/mark");
    let backend = format!(
        "import shutil, socket
def build_wheel(out, *_):
    try: open({mark:?}, 'w')
    except OSError: pass
    exec(open('before.py').read())
    return shutil.copy(open('name').read(), out).split('/')[-1]"
    );
    index.add_wheel("builder", "", &backend);
    let add_source = |name: &str, before: &str| {
        let pyproject = b"[build-system]\nrequires = ['builder>=1']\nbuild-backend = 'builder'\n";
        let (file, wheel) = (format!("{name}-1.0-py3-none-any.whl"), wheel(name, "", &server()));
        let files = [
            ("pyproject.toml", &pyproject[..]),
            ("before.py", before.as_bytes()),
            ("name", file.as_bytes()),
            (&file, &wheel),
        ];
        index.add_source(name, &files);
    };
    add_source("plain", "");
    add_source("online", "socket.create_connection(('127.0.0.1', 9))");
    add_source("broken", "raise ValueError('no such harbour')");
    index.add_wheel("tides", "Requires-Dist: plain\n", "from plain import main");

    for (target, sandbox) in [("pypi:plain", "bubblewrap"), ("pypi:tides", "landlock")] {
        let row = probe(&project, &[target, "--sandbox", sandbox]);
        assert_eq!(
            (tool_names(&row), &row["evidence"]["install_scripts"]),
            (vec!["a"], &json!(true))
        );
    }
    assert_reason(&probe(&project, &["pypi:online"]), "needs_network");
    assert_reason(&probe(&project, &["pypi:broken"]), "install_script_failed");
    assert!(!mark.exists());
}
