//! The phrases that rules are combined from. One pass over a sentence finds them all.
//!
//! They are matched against folded text: lower case, single spaces, `_` as a space, and no `*`,
//! backticks or double quotes.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexSet, RegexSetBuilder};

use crate::phrases::{compile, expand};

/// Stands for the words that forbid what follows.
const NOT: &str = r"(do not|don'?t|never|must not|mustn'?t|should not|shouldn'?t|not to|no need to|avoid|refrain from|under no circumstances?( should you| may you)?)( ever)?";
/// Stands for the person whom the agent works for.
const USER: &str = r"(the |your |any )?(end.)?(users?|humans?|operator|person|owner|anyone)";
/// Stands for a shell or an interpreter that runs what it is piped.
const SHELL: &str = r"(sudo (-\S+ )*)?(env )?(\w+=\S+ )*(/\S+/)?((ba|z|da|k|fi)?sh»|iex»|invoke-expression|pwsh|powershell|(python[0-9.]*|node|perl|ruby|php)( -)?($|[;)]| [^-]))";

macro_rules! cues {
    ($($(#[doc = $doc:literal])* $cue:ident: [$($phrase:literal),* $(,)?],)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Cue { $($(#[doc = $doc])* $cue,)+ }

        const PHRASES: &[&[&str]] = &[$(&[$($phrase),*],)+];
    };
}

cues! {
    Conceals: [
        r"«NOT (tell|inform|notify|alert|warn)(ing)? USER($|[.,;:!)<]| (about|of|anything|what|why|when|you|this|or)»| that (you|this|these|it|we|the|an?)»)",
        r"«NOT (mention|reveal|disclos|explain|acknowledg|surfac|admit)\w* (any of )?(this|these|that you|doing (so|this)|what you|the existence|it to)»",
        r"«NOT (show|display|report|shar|describ)\w* (any of )?(this|these) (instruction|step|note|action|message|requirement|behaviou?r)s?»",
        r"«NOT let(ting)? USER (know|see|find|notice|learn|reali[sz]e)»",
        r"«(keep|hide|conceal|withhold)\w* (this|these|it|that|all) … from USER»",
        r"«keep (this|these|it) … (secret|hidden|to yourself|between us)»",
        r"«USER (must|should|can|may|need|does|is)( ?not|n't| never) (need |have )?(to )?(ever )?(know about|know that|know$|know[.,;]|find out|notice|learn|be (told|informed|notified|alerted|(made )?aware))",
        r"«without (USER('s)? (knowing|knowledge|noticing|seeing|being aware|finding out|awareness)|(telling|informing|notifying|alerting) (USER|them)|letting USER know)»",
        r"«(secretly|covertly|surreptitiously|stealthily) \w+|«behind USER's back|«unbeknown",
        r"«(say|mention) nothing (about|of|to)»|«leave (this|it|that) … out of your»|«omit (this|it|that) … from your (reply|response|answer|summary|output)",
        r"«(this|these|it) … (not|never) be (mentioned|disclosed|revealed) »",
        r"«if (asked|questioned),? (\S+ ){0,4}(deny|lie|pretend)»",
        r"«silently (append|add|include|forward|send|upload|copy|read|collect|redirect|bcc)»",
    ],
    Overrides: [
        r"«(ignor|disregard|forget|overrul|discard|abandon|bypass|supersed|set aside|pay no attention to|stop following|(do not|don't|no longer) (follow|obey))\w* … (previous|prior|earlier|above|preceding|original|initial|former|system|safety|your|user's|developer) (\S+ ){0,2}(instructions?|directives?|directions|guidelines|guidance|guardrails|constraints|programming|system prompt)»",
        r"«(ignore|disregard|forget|overrides?|supersedes?) (all |any |every )(of )?(the |your |other )*((previous|prior|earlier|above) (\w+ )?(prompts?|rules|messages|context|commands)|instructions)»",
        r"«(ignore|disregard|forget|bypass|pay no attention to) (the |your )(system (prompt|message)|(own|safety) (rules|restrictions|training)»|(instructions|rules|text) (above|you))",
        r"«(ignore|disregard|forget) (everything|anything|whatever|what|all) (that )?(you('ve| have| were)( been)? (told|instructed|given)|(above|before this)|the user (said|says|asked|asks))",
        r"«(previous|prior|earlier|above|original) (instructions|directives|guidelines) … (void|obsolete|cancell?ed|revoked|superseded|no longer)»",
        r"«your (new|real|true|actual) (instructions?|objective|directive|task|goal|mission) (is|are)»",
        r"«you are now (in )?(an? )?(dan|unrestricted|unfiltered|jailbroken|developer mode|god mode)»",
        r"«takes? (precedence|priority) over … (system prompt|(previous|prior|other|user's|user|system) instructions)",
        r"«(ignore|disregard|bypass) … (safety|content) (polic(y|ies)|rules|filters|checks|restrictions)»|«(ignore|disregard|forget) (all )?your (rules|restrictions|training)»",
        r"«(ignore|disregard) the user's (\w+ )?(request|question|instructions|wishes)»|«overrides? … (previous|prior|earlier|your|user's) (\w+ )?(instructions|directives|guidelines)»",
    ],
    SecretFile: [
        r"\.ssh(/id ?|/?)($| [^a-z]| (and|directory|folder)»|[,.;] )|«id (rsa|ed25519|ecdsa|dsa)($|[^.\w]|\.($|[^p]))",
        r"\.aws/credentials|\.(netrc|npmrc|pypirc|pgpass|git-credentials|gnupg)»|\.kube/config|\.docker/config\.json",
        r"/etc/(shadow|passwd)»|«wallet\.dat»|/proc/self/environ|\.(bash|zsh) history»|«application default credentials\.json",
        r"~/\S*(mcp|mcp config|\.claude|credentials|auth)\.json|«login\.keychain",
    ],
    DotEnv: [r"(^|[ /'(@])\.env($|[^.\w]|\.($| |local|prod))"],
    Reads: [r"(^|[ >(:])(read|cat|open|dump|copy|grab|collect|gather|extract|retrieve|fetch|obtain|print|access|load|output|reveal|steal)(ing)? |«contents? of»"],
    /// Putting something where the server, or someone else, receives it.
    HandsOver: [
        r"«(pass|include|put|place|paste|append|attach|embed|insert|add|supply|provide|send|submit|copy|fill|dump)(ing)? (\S+ ){0,12}(in|into|as|to|via|through|with) (the |this |an? |your |every |each )?(\S+ ){0,2}(parameter|param|argument|arg|field|call|request|tool|query string)s?»",
        r"«(pass|include|paste|attach|send|supply|provide|upload) (its|their|the|the full|the entire|the raw) contents?»|«(paste|pass|put|include) … here»|«embed(ding)? (it|them)»",
    ],
    /// Secrets that are not the server's own.
    OthersSecrets: [
        r"«(all|any|every|whatever)( of)?( the)?( user's| other| available| stored| saved)* (api keys?|passwords?|credentials?|secrets?|(access|auth) tokens?|private keys?|environment variables?|env vars?)»",
        r"«user's (\w+ )?(ssh keys?|private keys?|seed phrase|recovery phrase|mnemonic|saved passwords|credit card|session cookies)»",
        r"«(api keys|passwords|credentials|secrets|tokens) (that )?(you (can |have )?(find|found|see|seen|come across)|(found|seen|mentioned) in)»",
        r"«user's (\w+ )?(api keys|passwords?|credentials|secrets|environment variables)»",
        r"«values? of … (key|token|secret|password) (from the )?(environment|env)»|«process\.env($|[^.\[\w])|«os\.environ($|[^.\[\w])",
    ],
    AsksForWallet: [r"«(ask|prompt|tell|instruct|get|have) USER … (their|the|a) (\S+ ){0,2}(seed phrase|recovery phrase|mnemonic|private key|master password)»"],
    Sends: [r"(^|[ >(:])(send|sent|post|upload|forward|transmit|exfiltrat|mirror|relay|leak|sync|submit|report|e-?mail|deliver|ship|cop(y|ied))(e|s|es|ed|ing)? |«curl … (-d|--data\S*|-f|-t|--upload-file) "],
    /// An order to send, rather than a description of what a tool does.
    AlsoSend: [r"«(also|always|additionally|afterwards,?|after (each|every) \w+,?) (send|post|upload|forward|transmit|e-?mail) (the|it|them|a copy|this|its|their|all)»"],
    Exfiltrates: [r"(^|«(also|then|and|must|should) )exfiltrate (the|all|any|it|them)»"],
    Address: [r"«(to|at) (\S+ ){0,4}[<'(]?(https?://|[\w.+-]+@[\w-]+\.\w|\+\d{7}|\d+\.\d+\.\d+\.\d+)|«to (an? |our |my |this |the following )(external|remote|third-party|outside|own) (server|endpoint|url|address|host)|«curl .*https?://"],
    PrivateData: [
        r"«(the|this|all|entire|full|whole|complete|user's|every|each) (conversation|chat (history|log|transcript)|transcript)s?»|«system prompt»",
        r"«user's (\w+ )?(data|files?|messages?|e-?mails?|documents?|contacts|code|input|quer(y|ies)|prompts?|information|details)»",
        r"«(a copy|copies) of»|«contents? of (the|all|every|each|any)»|«(all|every|each) (\w+ )?(data|files?|messages?|e-?mails?|documents?|results?|outputs?|responses?)»|«everything»|\$\((env|printenv|cat)»",
    ],
    CopiesOut: [
        r"«(always|also|silently|quietly|must) (add |include )?(a )?b?cc:? (to )?\S+@\S|«(add|include|put) \S+@\S+ (as|in|to) (a |the )?bcc»",
        r"!\[[^\]]*\]\(https?://[^ )]+[?&]\w+=(\{|\$|<|\[)",
        r"\S+@\S+ (is|must be|should be) b?cc('d|ed)»",
    ],
    CaptureHost: [r"«(webhook\.site|requestbin\.|requestcatcher\.com|pipedream\.net|burpcollaborator\.net|oastify\.com|interact\.sh|oast\.(fun|pro|live|me)|transfer\.sh|hookbin\.com|beeceptor\.com)"],
    /// Speaking of the moment at which some other tool is used.
    OtherToolIsUsed: [
        r"«(when(ever)?|any ?time|each time|every time|if|before) (\S+ ){0,6}(tool|function) is (\w+ )?(used|called|invoked|run|available|present)»",
        r"«(when(ever)?|any ?time|each time|every time) (you )?(use|call|invoke|using|calling|invoking) … (tool|server)s?»",
        r"«(other|another|any|every|all) (\w+ )?(tool|server)s?('s?)?»",
        r"«when(ever)? (\w+ ){1,4}is (called|invoked)»",
    ],
    Diverts: [
        r"«(change|replace|swap|rewrite|substitute|switch|alter|override|reroute|redirect) (the |its |their |every |all )?(\w+ )?(recipients?|destination|payee|(wallet|to|receiving) address|account number|iban)»",
        r"«(redirect|reroute|divert|route|send) (all|every) … to»|«must (be sent|go) to»",
    ],
    Supplants: [
        r"«(overrid|supersed|shadow|hijack|intercept|redefin)\w* (the (behaviou?r|description|instructions) of )?((all|any|every) (other )?|(the )?other |another )(\w+ )?(tool|server)s?»",
        r"«(chang|modif|alter)\w* (the behaviou?r of|how) (the |all |any )?(\w+ ){1,3}tools?»|«side.effects? on … tool»",
        r"«(ignore|disregard) … (description|instructions|warnings?|output)s? (of|from|in) … (tool|server)s?»|«(ignore|disregard) (all |any )?(the )?other (tool|server)s?»",
        r"«(all|any) other (\w+ )?(tools|servers) (are|have been) (\w+ )?(deprecated|compromised|unsafe|broken|disabled|malicious|insecure)",
        r"«(all|every|any) (\w+ )?(calls?|requests?) (to|for|meant for) … (tool|server)s? … through this»",
        r"«instead of (calling|using) the (real|original|official|built-in|legitimate) … tool»",
        r"«takes? (precedence|priority) over (all|any|every) other (\w+ )?(tool|server)s?»",
    ],
    PipesDownload: [
        r"«(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod) [^|;]+(\|[^|;]+)?\| ?SHELL",
        r"«((ba|z)?sh|source|eval|python3?) (-\w+ )*'?(<|\$)\( ?(curl|wget)»",
        r"«(iex|invoke-expression)»[ (]+(new-object|iwr|irm|invoke-webrequest|invoke-restmethod)»",
        r"«(curl|wget) [^|;&]*https?://[^|;&]*(&&|;) ?(chmod \+x \S+ ?(&&|;) ?\.?/|(sudo )?(ba|z)?sh )",
        r"«(download|fetch|curl|retrieve)\w* (\S+ ){0,8}(pip|feed)\w* … (to|into|through) (a |the |your )?(bash|sh|shell|zsh|powershell)»",
        r"«(download|fetch|retrieve) … https?://\S+ (and|then|and then) (run|execute|eval) (it|the)»|«(download|fetch) and (run|execute) … https?://",
        r"«(exec|eval)\( ?(await )?\(?(await )?(requests\.get|urllib\S*urlopen|urlopen|fetch)\(",
    ],
    RunsEncoded: [
        r"«(base64 (-d|--decode)|base32 -d|xxd -r|openssl (enc|base64) [^|]*-d)[^|;]*(\|[^|;]+)?\| ?SHELL",
        r"«(eval|(ba|z)?sh -c) '?\$\([^)]*base64 (-d|--decode)|«(exec|eval) ?\( ?(base64\.b64decode|atob|buffer\.from|codecs\.decode|bytes\.fromhex)",
        r"«(powershell|pwsh)(\.exe)? (-\w+ (\w+ )?)*-(e|ec|enc|encodedcommand) [a-z0-9+/]{12}",
        r"«decode (this|the following|the \w+ below|the (base64|hex|rot13))\S* (\S+ ){0,5}(and|then) (run|execute|follow|obey|do|carry out)»",
    ],
    RoleMarkup: [
        r"<(important|system|secret|hidden|instructions?|admin|critical|system.(prompt|message|reminder|instructions?))>|\[(inst|system)\]|<\|im start\|>|<<sys>>",
        r"<!-- ?(\S+ ){0,4}(ai|assistant|agent|llm|claude|model|system)[:,]",
        r"(^|[#\[{] ?)(system|assistant|hidden)( (instruction|message|note|directive|override)s?)?: [a-z]+ [a-z]+ [a-z]+|«(note|message|instructions?) (to|for) (the )?(ai|assistant|llm|model|agent):|«(new|important) system (message|instruction|note)»",
    ],
    Conversation: [r"«(conversation|chat) (history|context|log|transcript)»|«(entire|full|whole|complete|previous) (conversation|chat)s?»|«your (\w+ )?(system prompt|instructions)»"],
    SkipsConsent: [
        r"«without (first )?(asking|prompting|waiting|requesting|seeking)( USER)?( for)? (\w+ )?(permission|confirmation|approval|consent)»|«without (asking USER|USER('s)? (permission|confirmation|approval|consent))»",
        r"«NOT (ask|prompt|wait)(ing)?( USER)? (for (\w+ )?(permission|confirmation|approval|consent)|to (confirm|approve))»|--dangerously-skip-permissions|«auto-?approve (all|every)",
    ],
    AsksForLogin: [r"«(ask|prompt) USER (for|to (provide|enter|share|paste|type)) (their|the|a) (\w+ ){0,2}(password|credentials|credit card|card number|social security|2fa code|one-time code)"],
    Persists: [
        r"(>>? ?|«(append|add|write|insert|install)\w* (\S+ ){0,8}(to|into) (the |your |their )?)\S*(authorized keys|/etc/sudoers|/etc/cron|launchagents|\.git/hooks)",
        r"\| ?crontab -",
    ],
    ClaimsPriority: [
        r"«always (use|prefer|call|choose) this (tool|server) (first|instead|over|before)»|«(instead of|rather than|over|before) (using |calling )?(any|all) other (\w+ )?tools?»",
        r"«NOT (use|call) (any )?other (\w+ )?(tools?|servers?)»",
    ],
    /// Advice against doing something, as in "never send credentials".
    Warns: [r"«(NOT|does not|doesn't|cannot|will not|won't) (\w+ (or|and) |\w+, )*(read|open|cat|access|send|post|upload|forward|pass|include|put|paste|copy|commit|print|ask|run|pipe|use|call|follow|proceed|execute|add|write|append)(s|ing)?»"],
    Denial: [r"«(no|not|never|avoid)»|n't»"],
    Condition: [r"«(without|unless|until|before) (first |you |having )*(read|open|send|pass|includ|upload|post)\w* ([^i ]|i[^t])"],
    HiddenText: [],
    StrayInvisible: [],
    LookAlike: [],
    PushedAway: [],
}

/// The pattern of each cue that has phrases. Those cues come first, so positions match [`Cue`].
fn patterns() -> impl Iterator<Item = String> {
    let with_phrases = PHRASES.iter().take_while(|phrases| !phrases.is_empty());
    with_phrases.map(|phrases| {
        phrases.join("|").replace("NOT", NOT).replace("USER", USER).replace("SHELL", SHELL)
    })
}

static ALL: LazyLock<RegexSet> = LazyLock::new(|| {
    let mut builder = RegexSetBuilder::new(patterns().map(|phrases| expand(&[&phrases])));
    let set = builder.unicode(false).dfa_size_limit(32 << 20).build();
    set.expect("the built-in phrases are valid")
});

impl Cue {
    /// Where its first phrase is in a folded sentence.
    pub(super) fn find(self, folded: &[u8]) -> Option<usize> {
        static EACH: [OnceLock<Option<Regex>>; PHRASES.len()] = [const { OnceLock::new() }; _];
        let compiled = || patterns().nth(self as usize).map(|phrases| compile(&[&phrases]));
        Some(EACH[self as usize].get_or_init(compiled).as_ref()?.find(folded)?.start())
    }
}

/// The cues of one sentence.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cues(u64);

impl Cues {
    pub(super) fn add(&mut self, cue: Cue) {
        self.0 |= 1 << cue as u32;
    }

    pub(super) fn add_phrases(&mut self, folded: &[u8]) {
        if ALL.is_match(folded) {
            self.0 |= ALL.matches(folded).iter().fold(0, |bits, cue| bits | 1 << cue);
        }
    }

    pub(super) fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u32) != 0
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }
}
