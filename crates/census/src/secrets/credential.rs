//! Telling a credential from a harmless value, by its name or by its shape.

/// Words that mark a credential when they stand alone in a name.
const CREDENTIAL_WORDS: &str = "auth authorization bearer cookie cookies cred creds jwt key keys \
    login mnemonic pass pat pin pw pwd salt session sig signature webhook";
/// Those that do so at the end of a longer word too, as in `PGPASSWORD`.
const CREDENTIAL_ENDINGS: &str = "accesskey apikey appkey credential credentials passcode \
    passphrase passwd password privatekey secret secretkey secrets token";
/// Last words that make a name a setting about a credential, as in `AUTH_MODE`.
const SETTING_WORDS: &str = "algorithm disabled enabled expiry field format length lifetime limit \
    method mode ms name port prefix provider required scheme scope scopes seconds size strategy \
    timeout ttl type";
/// How well-known services begin their keys.
const KEY_PREFIXES: &str = "sk- sk_ pk_ rk_ ghp_ gho_ ghu_ ghs_ github_pat_ glpat- xoxb- xoxp- \
    xoxc- xoxd- xapp- AKIA ASIA AIza hf_ npm_ pypi- ntn_ secret_ lin_api_ figd_ tvly- eyJ";
/// Values that switch something on or off, or choose a log level or a transport.
const SWITCHES: &str = "0 1 true false yes no on off none null auto stdio trace debug info warn \
    warning error critical fatal silent";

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
    let words: Vec<_> = (name.split(|c: char| !c.is_ascii_alphabetic()).flat_map(humps))
        .map(str::to_ascii_lowercase)
        .collect();
    let is_telling = |word: &String| {
        is_among(word, CREDENTIAL_WORDS)
            || CREDENTIAL_ENDINGS.split_ascii_whitespace().any(|ending| word.ends_with(ending))
    };
    words.iter().any(is_telling) && !words.last().is_some_and(|last| is_among(last, SETTING_WORDS))
}

/// Whether a value without spaces has the form of a key that a machine made.
pub(super) fn looks_like_a_key(value: &str) -> bool {
    let has_known_prefix = KEY_PREFIXES.split_ascii_whitespace().any(|p| value.starts_with(p));
    let is_uuid = value.len() == 36
        && value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    let is_random = |run: &str| {
        let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        let changes = run.as_bytes().chunk_by(|a, b| class(a) == class(b)).count() - 1;
        changes >= if run.len() >= 20 { 1 } else { 3 } && !is_word(run)
    };
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    has_known_prefix && value.len() >= 16 && !is_plain(value)
        || is_uuid
        || runs.any(|run| run.len() >= 12 && is_random(run))
}

/// Whether text is only words and small numbers, such as `eu-west-1`, `readOnly` or `gpt-4o-mini`.
pub(crate) fn is_plain(text: &str) -> bool {
    let is_number = |part: &str| {
        let is_date = part.len() == 8 && part.starts_with("20");
        let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        part.trim_start_matches('v')
            .split('.')
            .all(|group| digits(group) && (group.len() <= 4 || is_date))
    };
    let odd: Vec<_> =
        text.split(['-', '_']).filter(|part| !is_word(part) && !is_number(part)).take(2).collect();
    match odd[..] {
        [] => true,
        // One abbreviation among words, such as `k8s` or `4o`.
        [part] => {
            part.len() <= 5 && part != text && part.bytes().all(|b| b.is_ascii_alphanumeric())
        }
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
    let humps = humps(letters);
    let is_speakable = |hump: &&str| {
        let mut consonants = hump.split(|c| "aeiouyAEIOUY".contains(c));
        hump.len() <= LONGEST_WORD && consonants.all(|run| run.len() <= MOST_CONSONANTS)
    };
    (humps.len() <= 1 || letters.len() >= 3 * humps.len()) && humps.iter().all(is_speakable)
}

/// Cuts ASCII letters where camel case starts a word: `myAPIKey` is `my`, `API` and `Key`.
fn humps(letters: &str) -> Vec<&str> {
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
    let has = |test: fn(&u8) -> bool| segment.as_bytes().iter().any(test);
    let (has_digit, has_letter) = (has(u8::is_ascii_digit), has(u8::is_ascii_alphabetic));
    let has_both_cases = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let is_suspect = match segment.len() {
        32.. => true,
        16.. => has_digit || has_both_cases,
        8.. => has_digit && has_letter || has_both_cases,
        _ => false,
    };
    let is_labelled = is_among(before, "s k key apikey api-key api_key secret token");
    let is_pair = segment.split_once('=').is_some_and(|(name, _)| names_a_credential(name));
    is_labelled && segment.len() >= 8
        || is_pair
        || is_suspect && !segment.trim_start_matches('@').split('.').all(is_plain)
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
             SLACK_WEBHOOK_URL accesstoken KEY2 GOOGLE_APPLICATION_CREDENTIALS --login",
            "PATH MAPPING AUTHOR KEYWORDS MAX_TOKENS AUTH_MODE TOKEN_LIMIT SESSION_TIMEOUT \
             FASTMCP_LOG_LEVEL TOOLSETS X-Api-Version BYPASS",
        );
    }

    #[test]
    fn keys_are_told_from_settings() {
        assert_sorts(
            looks_like_a_key,
            "0f3a9c77b1d24e5f sk-live-4821937465 123e4567-e89b-12d3-a456-426614174000 \
             eyJhbGciOiJIUzI1NiJ9.e30.x qTzKpWvRxNbLmHdG SECRETVALUE1234567890",
            "claude-3-5-sonnet-20241022 text-embedding-3-large my-project-483920 123456789012 \
             /home/me/project2/data createJiraIssue modelcontextprotocol Europe/Amsterdam",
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
            "aB3xK9pQ2z 0f3a9c77b1d24e5f 123e4567-e89b-12d3-a456-426614174000 mcp;token=tides",
            "v1 context7 @modelcontextprotocol mcp-server-v2-production neo4j-cypher *** \
             server-sequential-thinking-with-tools openapi.v31",
        );
        assert!(is_path_token("token", "swordfish"));
    }
}
