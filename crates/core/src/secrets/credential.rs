//! Telling a credential from a harmless value, by its name or by its shape.

/// Words that mark a credential when they stand alone in a name.
const CREDENTIAL_WORDS: &str = "auth authorization bearer cookie cookies cred creds jwt login \
    mnemonic pat pin psk pw salt session sig signature webhook";
/// Suffixes that mark a credential, as in `PGPASSWORD`. One may span two words: `SEED_PHRASE`.
const CREDENTIAL_ENDINGS: &str = "accesstokens apitokens authtokens credential credentials key keys \
    pass passcode passphrase passwd password passwords pwd secret secrets seedphrase token";
/// Exceptions to [`CREDENTIAL_ENDINGS`], such as `bypass` and `SORT_KEY`.
const HARMLESS_ENDINGS: &str = "bypass cachekey compass foreignkey groupkey hotkey hotkeys issuekey \
    monkey orderkey partitionkey primarykey projectkey projectkeys sortkey spacekey spacekeys";
/// First words that make a name a setting about a credential, as in `USE_AUTH`.
const SETTING_VERBS: &str = "disable enable max min no require skip use";
/// Last words that make a name a setting about a credential, as in `AUTH_MODE`.
const SETTING_WORDS: &str = "algorithm budget count dir disabled enabled encoding expiry field \
    format length lifetime limit max method min mode ms name port prefix provider required scheme \
    scope scopes seconds size strategy timeout ttl type";
/// Path segments that mark the next segment as a token, as in `/key/abc123`.
const PATH_LABELS: &str = "s k key apikey api-key api_key secret token";
/// How well-known services begin their keys.
const KEY_PREFIXES: &str = "sk- sk_ pk_ rk_ ghp_ gho_ ghu_ ghs_ github_pat_ glpat- xoxb- xoxp- \
    xoxc- xoxd- xapp- AKIA ASIA AIza hf_ npm_ pypi- ntn_ secret_ lin_api_ figd_ tvly- eyJ";
/// Values that switch something on or off, or choose a log level, a transport or a way to sign in.
const SWITCHES: &str = "0 1 true false yes no on off none null auto default enabled disabled optional \
    required read write stdio trace debug info warn warning error critical fatal silent basic \
    bearer oauth oauth2";
/// The letters of English, commonest first.
const BY_FREQUENCY: &str = "etaoinsrhldcumfpgwybvkxjqz";

/// Whether a list of words divided by spaces has this one.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether a value is too common to be anybody's secret, whatever its name.
pub(super) fn is_switch(value: &str) -> bool {
    value.is_empty() || is_among(value, SWITCHES)
}

/// Whether the name of a variable, header, option or member says that it holds a credential.
pub(super) fn names_a_credential(name: &str) -> bool {
    let words = words_of(name);
    let ends =
        |text: &str, list: &str| list.split_ascii_whitespace().any(|end| text.ends_with(end));
    let is_credential = |at: usize| {
        let (word, pair) = (&words[at], words[at.saturating_sub(1)..=at].concat());
        is_among(word, CREDENTIAL_WORDS)
            || ends(&pair, CREDENTIAL_ENDINGS) && !ends(&pair, HARMLESS_ENDINGS)
    };
    (0..words.len()).any(is_credential) && !names_a_setting(name)
}

/// Whether a name says that its value only describes a credential.
pub(super) fn names_a_setting(name: &str) -> bool {
    let words = words_of(name);
    let has = |word: Option<&String>, list| word.is_some_and(|word| is_among(word, list));
    // `AUTH_URL` is a public address. `WEBHOOK_URL` is a secret, so it is not listed.
    let is_an_address = has(words.last(), "url uri endpoint")
        && has(words.iter().nth_back(1), "auth authorization login token");
    words.len() == 2 && has(words.first(), SETTING_VERBS)
        || has(words.last(), SETTING_WORDS)
        || is_an_address
}

fn words_of(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_ascii_alphabetic()).flat_map(split_camel);
    words.map(str::to_ascii_lowercase).collect()
}

/// Whether a value without spaces has the form of a key that a machine made.
pub(super) fn looks_like_a_key(value: &str) -> bool {
    let has_known_prefix = KEY_PREFIXES.split_ascii_whitespace().any(|p| value.starts_with(p));
    let is_uuid = value.len() == 36
        && value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    let changes = |run: &str| {
        let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        run.as_bytes().chunk_by(|a, b| class(a) == class(b)).count().saturating_sub(1)
    };
    let odd_runs =
        || value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !is_identifier(run));
    has_known_prefix && value.len() >= 16 && !is_plain(value)
        || is_uuid
        || odd_runs()
            .any(|run| run.len() >= 12 && changes(run) >= if run.len() >= 20 { 1 } else { 3 })
        || odd_runs().filter(|run| run.len() >= 4 && changes(run) >= 2).count() >= 3
}

/// Whether text is a name that a person made of words, each with at most one short number in it,
/// such as `listS3Buckets`, `browser.navigate` or `America/New_York`.
pub(super) fn is_identifier(text: &str) -> bool {
    text.split(['-', '_', '.', '/']).all(|part| {
        let (start, rest) = part.split_once(|c: char| c.is_ascii_digit()).unwrap_or((part, ""));
        let end = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let starts_word = !end.starts_with(|c: char| c.is_ascii_lowercase());
        let letters = [start, end].concat();
        let is_words = is_word(&letters) && !letters.contains(|c: char| c.is_ascii_digit());
        is_plain(part) || rest.len() - end.len() < 4 && starts_word && is_words
    })
}

/// Whether text is only words and small numbers, such as `eu-west-1`, `readOnly` or `gpt-4o-mini`.
pub(crate) fn is_plain(text: &str) -> bool {
    let is_number = |part: &str| {
        let part = part.replacen("alpha", ".", 1).replacen("beta", ".", 1);
        let is_date = part.len() == 8 && part.starts_with("20");
        let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let mut groups = part.trim_start_matches('v').split('.');
        groups.all(|group| digits(group) && (group.len() <= 4 || is_date))
    };
    let odd: Vec<_> =
        text.split(['-', '_']).filter(|part| !is_word(part) && !is_number(part)).take(2).collect();
    match odd[..] {
        [] => true,
        // One abbreviation among words, such as `k8s` or `4o`.
        [one] => one.len() <= 5 && one != text && one.bytes().all(|b| b.is_ascii_alphanumeric()),
        _ => false,
    }
}

/// Whether text can be pronounced: a word or camel-case words, with at most one digit at the end.
fn is_word(text: &str) -> bool {
    const LONGEST_WORD: usize = 15;
    const MOST_CONSONANTS: usize = 5;
    let letters = text.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(text);
    if !letters.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return false;
    }
    let words = split_camel(letters);
    let is_pronounceable = |word: &&str| {
        let mut consonants = word.split(|c| "aeiouyAEIOUY".contains(c));
        word.len() <= LONGEST_WORD
            && consonants.all(|run| run.len() <= MOST_CONSONANTS)
            && (word.len() < 12 || rarity(word) <= 10)
    };
    (words.len() <= 1 || letters.len() >= 3 * words.len()) && words.iter().all(is_pronounceable)
}

/// The mean place of a word's letters in [`BY_FREQUENCY`]: about 6 in English, and 12 by chance.
fn rarity(word: &str) -> usize {
    let places = word.chars().filter_map(|c| BY_FREQUENCY.find(c.to_ascii_lowercase()));
    places.sum::<usize>().div_ceil(word.len().max(1))
}

/// Cuts ASCII letters where camel case starts a word: `myAPIKey` is `my`, `API` and `Key`.
fn split_camel(letters: &str) -> Vec<&str> {
    let bytes = letters.as_bytes();
    let starts_a_word = |&at: &usize| {
        let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        at == 0 || at == bytes.len() || !is_lower(at) && (is_lower(at - 1) || is_lower(at + 1))
    };
    let cuts: Vec<_> = (0..=bytes.len()).filter(starts_a_word).collect();
    cuts.windows(2).map(|cut| &letters[cut[0]..cut[1]]).collect()
}

/// Whether a segment of a URL's path may be a token, given the segment before it.
pub(crate) fn is_path_token(before: &str, segment: &str) -> bool {
    // An account's name, or a mask.
    if segment.starts_with(['@', '*']) {
        return segment.len() > 20 && looks_like_a_key(segment);
    }
    // Names such as `modelcontextprotocol` are words run together.
    let is_compound = |part: &str| {
        (16..24).contains(&part.len())
            && part.bytes().all(|byte| byte.is_ascii_lowercase())
            && rarity(part) <= 8
            && !["key", "pass", "secret", "token"].iter().any(|word| part.contains(word))
    };
    // Random letters often pass for camel case, which paths seldom use.
    let is_odd_word = |run: &str| split_camel(run).len() > 2 || rarity(run) > 11;
    let is_random = |run: &str| run.len() >= 8 && is_word(run) && is_odd_word(run);
    let is_name = |part: &str| {
        let mut runs = part.split(['-', '_']);
        !runs.clone().any(is_random)
            && (is_plain(part) || runs.all(|run| is_plain(run) || is_compound(run)))
    };
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    let is_long_number = digits > 8 && !segment.contains(char::is_alphabetic);
    is_labelled_token(before, segment)
        || is_long_number
        || segment.len() >= 8 && !segment.split('.').all(is_name)
}

/// Whether the name of a query parameter is itself likely to be a token.
pub(crate) fn looks_like_a_token(name: &str) -> bool {
    let is_odd = |part: &str| part.contains(char::is_numeric) && !is_identifier(part);
    looks_like_a_key(name) || name.split(['[', ']']).any(|part| part.len() >= 8 && is_odd(part))
}

/// Whether the path itself says that a segment is a token.
pub(super) fn is_labelled_token(before: &str, segment: &str) -> bool {
    let is_pair = segment.split_once('=').is_some_and(|(name, _)| names_a_credential(name));
    let could_be_one = segment.len() >= 8 || segment.len() >= 4 && !is_plain(segment);
    is_pair || could_be_one && is_among(before, PATH_LABELS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_sorts(test: impl Fn(&str) -> bool, yes: &str, no: &str) {
        yes.split_whitespace().for_each(|text| assert!(test(text), "{text} should match"));
        no.split_whitespace().for_each(|text| assert!(!test(text), "{text} should not match"));
    }

    #[test]
    fn names_are_read_word_by_word() {
        assert_sorts(
            names_a_credential,
            "API_KEY apiKey myAPIKey X-Api-Key --token PGPASSWORD GITHUB_PAT Authorization \
             SLACK_WEBHOOK_URL accesstoken KEY2 GOOGLE_APPLICATION_CREDENTIALS --login \
             DBPASS DBPWD OPENAIKEY APIKEYS PASSWORDS API_TOKENS PSK SEED_PHRASE MAX_API_KEY",
            "PATH MAPPING AUTHOR KEYWORDS MAX_TOKENS AUTH_MODE TOKEN_LIMIT SESSION_TIMEOUT \
             FASTMCP_LOG_LEVEL TOOLSETS X-Api-Version BYPASS JIRA_PROJECT_KEY PRIMARY_KEY --sort-key \
             TOKEN_BUDGET MAX_TOKEN SESSION_DIR USE_AUTH TOKEN_URL OUTPUT_TOKENS \
             TIKTOKEN_ENCODING",
        );
    }

    #[test]
    fn keys_are_told_from_settings() {
        assert_sorts(
            looks_like_a_key,
            "0f3a9c77b1d24e5f sk-live-4821937465 123e4567-e89b-12d3-a456-426614174000 \
             eyJhbGciOiJIUzI1NiJ9.e30.x qTzKpWvRxNbLmHdG SECRETVALUE1234567890 \
             abc8Q~Xy1.zT_9kLm-Pq2rS~tU3vW.x4Yz5aB6c",
            "claude-3-5-sonnet-20241022 text-embedding-3-large my-project-483920 123456789012 \
             /home/me/project2/data createJiraIssue modelcontextprotocol Europe/Amsterdam \
             listS3Buckets getEc2Instances Base64Encoder /srv/Web3Dashboard/MyRepo2024",
        );
    }

    #[test]
    fn plain_words_are_told_from_the_rest() {
        assert_sorts(
            is_plain,
            "eu-west-1 europe-west1 production readOnly gpt-4o-mini gpt-4.1 READ_ONLY 2024-11-05",
            "s3cret s3cret-argument a1b2-c3d4 hunter22 qzxkvbnmwrt db.example.org /srv/notes é",
        );
    }

    #[test]
    fn a_path_keeps_its_names() {
        assert_sorts(
            |segment| is_path_token("mcp", segment),
            "aB3xK9pQ2z 0f3a9c77b1d24e5f 123e4567-e89b-12d3-a456-426614174000 mcp;token=tides \
             qhzkwmrtplxbvnadfeus 83749201837465 wkdjfhqpzmxn 1234-5678-9012-3456 supersecrettoken",
            "v1 context7 @modelcontextprotocol mcp-server-v2-production neo4j-cypher *** \
             server-sequential-thinking-with-tools openapi.v31 modelcontextprotocol v2alpha1 \
             2024-11-05 streamable-http knowledgebase ***0f3a9c @eliu243",
        );
        assert!(is_path_token("token", "swordfish") && is_path_token("token", "x9Kq2Lp"));
    }
}
