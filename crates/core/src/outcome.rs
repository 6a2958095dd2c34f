//! What a probe can conclude.

use crate::closed_list;

closed_list! {
    /// What a user with no set-up would get from a server.
    pub enum Outcome {
        /// The handshake succeeded and the tool list came back, even if empty.
        Worked = "worked",
        /// The handshake succeeded; the tool list failed or was cut short.
        Partial = "partial",
        /// It asked for a key, argument or setting, or answered 401 or 403.
        NeedsConfig = "needs_config",
        /// The trouble was on our side, so nothing was learned.
        Error = "error",
        /// It was not attempted, and is outside every denominator.
        Skipped = "skipped",
        /// There was no handshake: it crashed, was silent or unreachable, or is not MCP.
        NoAnswer = "no_answer",
        /// The install failed.
        Failed = "failed",
        /// npm has no such package or version.
        NotOnNpm = "not_on_npm",
        /// PyPI has no such project or version.
        NotOnPypi = "not_on_pypi",
        /// There is no program in it to start.
        NoCommand = "no_command",
    }
}

impl Outcome {
    /// Whether the server completed a handshake.
    pub fn answered(self) -> bool {
        matches!(self, Self::Worked | Self::Partial)
    }
}

closed_list! {
    /// The finer cause of an [`Outcome`]. Each reason belongs to exactly one outcome.
    #[non_exhaustive]
    pub enum Reason {
        /// The tool list came back.
        Listed = "listed",
        /// The server declares no tools.
        NoTools = "no_tools",
        /// The handshake succeeded, but `tools/list` gave an error or no answer.
        ListFailed = "list_failed",
        /// Only part of the tool list came back.
        ListCutShort = "list_cut_short",
        /// It asked for an environment variable.
        NeedsVariable = "needs_variable",
        /// It asked for a command-line argument or printed its usage.
        NeedsArgument = "needs_argument",
        /// It asked for a subcommand.
        NeedsSubcommand = "needs_subcommand",
        /// It asked for a settings or credentials file.
        NeedsFile = "needs_file",
        /// It needs another program, which is not installed.
        NeedsProgram = "needs_program",
        /// It asked for a key or setting, without saying how to supply it.
        NeedsSetting = "needs_setting",
        /// It answered 401, or 403 with a reason.
        NeedsCredentials = "needs_credentials",
        /// A firewall in front of it answered 403 with a web page.
        Blocked = "blocked",
        /// It answered 429.
        RateLimited = "rate_limited",
        /// It or its install scripts need the network, which was off.
        NeedsNetwork = "needs_network",
        /// It needs a version of Node or Python that this machine lacks.
        NeedsNewerRuntime = "needs_newer_runtime",
        /// A runtime, installer or build tool is missing from this machine.
        RuntimeMissing = "runtime_missing",
        /// It failed on something that the sandbox forbids.
        SandboxRefused = "sandbox_refused",
        /// It went past our limit on memory, processes or disk.
        ResourceLimit = "resource_limit",
        /// The install did not finish in time.
        InstallTimeout = "install_timeout",
        /// The package registry was down, or refused us.
        RegistryUnavailable = "registry_unavailable",
        /// Our own network was at fault.
        OwnNetwork = "own_network",
        /// Our disk was full or could not be written.
        DiskTrouble = "disk_trouble",
        /// Something else went wrong on our side.
        Internal = "internal",
        /// No sandbox holds on this machine.
        NoSandbox = "no_sandbox",
        /// The package serves HTTP locally instead of stdio.
        ServesHttp = "serves_http",
        /// It ships in a form that we do not start, such as an image.
        UnsupportedForm = "unsupported_form",
        /// The package is for another operating system or processor.
        UnsupportedPlatform = "unsupported_platform",
        /// Nothing says how to start it.
        NoStartCommand = "no_start_command",
        /// Its address is not public.
        PrivateAddress = "private_address",
        /// It is switched off in its config file or by a correction.
        Disabled = "disabled",
        /// The time budget ran out, or its shard gave no results.
        NotAttempted = "not_attempted",
        /// It failed before the handshake.
        Crashed = "crashed",
        /// It imports a module that its package does not provide.
        MissingModule = "missing_module",
        /// A native module is missing, even after install scripts ran.
        MissingNativeModule = "missing_native_module",
        /// It ended without an error and without answering.
        Exited = "exited",
        /// It never answered.
        Silent = "silent",
        /// It never answered, with the network off. This does not count against it.
        SilentOffline = "silent_offline",
        /// It answered, but not in MCP.
        NotMcp = "not_mcp",
        /// It answered the handshake with an error, or shares no revision with us.
        HandshakeRefused = "handshake_refused",
        /// It sent more than our size limits allow before the handshake.
        OverLimit = "over_limit",
        /// Its name did not resolve, or the connection failed.
        Unreachable = "unreachable",
        /// Its TLS certificate or handshake was not valid.
        TlsFailed = "tls_failed",
        /// It answered with an HTTP error.
        HttpStatus = "http_status",
        /// It redirects in a loop, or from HTTPS to HTTP.
        BadRedirect = "bad_redirect",
        /// Its dependencies could not be resolved, fetched or built.
        InstallFailed = "install_failed",
        /// One of its install scripts failed.
        InstallScriptFailed = "install_script_failed",
        /// npm has no such package.
        NoSuchNpmPackage = "no_such_npm_package",
        /// npm has the package, but not that version.
        NoSuchNpmVersion = "no_such_npm_version",
        /// PyPI has no such project.
        NoSuchPypiPackage = "no_such_pypi_package",
        /// PyPI has the project, but not that version.
        NoSuchPypiVersion = "no_such_pypi_version",
        /// There is no program to start.
        NoProgram = "no_program",
    }
}

impl Reason {
    /// The outcome that this reason explains.
    pub fn outcome(self) -> Outcome {
        use Reason::*;
        match self {
            Listed | NoTools => Outcome::Worked,
            ListFailed | ListCutShort => Outcome::Partial,
            NeedsVariable | NeedsArgument | NeedsSubcommand | NeedsFile | NeedsProgram
            | NeedsSetting | NeedsCredentials | Blocked => Outcome::NeedsConfig,
            RateLimited | NeedsNetwork | NeedsNewerRuntime | RuntimeMissing | SandboxRefused
            | ResourceLimit | InstallTimeout | RegistryUnavailable | OwnNetwork | DiskTrouble
            | Internal => Outcome::Error,
            NoSandbox | ServesHttp | UnsupportedForm | UnsupportedPlatform | NoStartCommand
            | PrivateAddress | Disabled | NotAttempted => Outcome::Skipped,
            Crashed | MissingModule | MissingNativeModule | Exited | Silent | SilentOffline
            | NotMcp | HandshakeRefused | OverLimit | Unreachable | TlsFailed | HttpStatus
            | BadRedirect => Outcome::NoAnswer,
            InstallFailed | InstallScriptFailed => Outcome::Failed,
            NoSuchNpmPackage | NoSuchNpmVersion => Outcome::NotOnNpm,
            NoSuchPypiPackage | NoSuchPypiVersion => Outcome::NotOnPypi,
            NoProgram => Outcome::NoCommand,
        }
    }

    /// Whether something was learned about the server: any outcome but `error` and `skipped`.
    pub fn is_conclusive(self) -> bool {
        !matches!(self.outcome(), Outcome::Error | Outcome::Skipped)
    }

    /// Whether the obstacle was ours and may be gone on another try.
    pub fn is_transient(self) -> bool {
        use Reason::*;
        matches!(
            self,
            NotAttempted
                | NoSandbox
                | RateLimited
                | RuntimeMissing
                | InstallTimeout
                | RegistryUnavailable
                | OwnNetwork
                | DiskTrouble
                | Internal
        )
    }

    /// Whether the server is switched off or is of a kind that is never started, so nothing is amiss.
    pub fn is_not_for_probing(self) -> bool {
        matches!(self, Self::Disabled | Self::UnsupportedForm)
    }

    /// Whether this is evidence that the server is broken.
    pub fn counts_against(self) -> bool {
        use Outcome::*;
        match self.outcome() {
            Worked | Partial | NeedsConfig | Error | Skipped => false,
            NoAnswer => self != Self::SilentOffline,
            Failed | NotOnNpm | NotOnPypi | NoCommand => true,
        }
    }

    /// What the user or the server's author can do next, when nothing more specific is known.
    pub fn hint(self) -> Option<&'static str> {
        use Reason::*;
        Some(match self {
            Listed | NoTools => return None,
            ListFailed => "check that `tools/list` answers without credentials or other set-up",
            ListCutShort => "check the server's paging, and the size of its list",
            NeedsVariable => {
                "set the variable that it names; as its author, list tools before checking credentials"
            }
            NeedsArgument => "pass the arguments that it documents",
            NeedsSubcommand => "pass the subcommand that starts its server",
            NeedsFile => "create the file that it names",
            NeedsProgram => "install the program that it names",
            NeedsSetting => {
                "see the server's README; as its author, name the missing setting on stderr"
            }
            NeedsCredentials => "sign in, or send the key that the server documents",
            Blocked => "as its operator, let MCP clients through the firewall",
            RateLimited => "try again later",
            NeedsNetwork => "let it reach the network; install scripts never get the network",
            NeedsNewerRuntime => "install the version that it names",
            RuntimeMissing | Internal => "check this machine's runtimes and sandbox",
            SandboxRefused => "try bubblewrap, or let it read that path or reach the network",
            ResourceLimit => "run it by hand to see what it needs",
            InstallTimeout => "try again; what was downloaded is kept",
            RegistryUnavailable => "check the network, and npm's or uv's registry settings",
            OwnNetwork => "check this machine's network, then try again",
            DiskTrouble => "free some space, or move the cache",
            NoSandbox => "install bubblewrap, or use Linux 5.13 or later with Landlock enabled",
            ServesHttp | UnsupportedForm => "start it yourself and probe its URL",
            UnsupportedPlatform => "probe it on a machine that it supports",
            NoStartCommand => "publish it to npm or PyPI, or document a start command",
            PrivateAddress => "allow private addresses if that is intended",
            Disabled => "switch it on to have it probed",
            NotAttempted => "run again, with a larger budget",
            Crashed => "read the error in the evidence; it should recur on any clean machine",
            MissingModule => "declare the dependency, or correct the import",
            MissingNativeModule => "ship prebuilt binaries, or build them in an install script",
            Exited => "make the package's default program serve MCP on stdio",
            Silent => "check that it serves MCP on start, or allow it more time",
            SilentOffline => "let it reach the network, or allow it more time",
            NotMcp => "check the address or program; it should answer `initialize`",
            HandshakeRefused => "accept `initialize` or `server/discover` in a published revision",
            OverLimit => "keep other output off the protocol's channel",
            Unreachable => "check the address and that the server is running",
            TlsFailed => "renew or correct the certificate",
            HttpStatus => "check the URL's path and the server's log",
            BadRedirect => "publish the final HTTPS address",
            InstallFailed => "read the installer's error in the evidence",
            InstallScriptFailed => "read the script's error in the evidence",
            NoSuchNpmPackage | NoSuchPypiPackage => "check the name's spelling",
            NoSuchNpmVersion | NoSuchPypiVersion => "check the version",
            NoProgram => {
                "declare the program under `bin` or `[project.scripts]`, or correct the command"
            }
        })
    }
}
