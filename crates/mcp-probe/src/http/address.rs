//! Which addresses a probe may connect to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

/// Which addresses a URL, and every URL that its server names, may lead to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AddressPolicy {
    /// Public addresses only. For a URL that a stranger supplied.
    PublicOnly,
    /// The URL may be private, but a public server cannot send us on to a private address.
    AsTyped,
    /// Any address.
    AllowPrivate,
}

impl AddressPolicy {
    /// The policy for another origin that was named by a server at `peer`, if that is known.
    pub(super) fn onward(self, peer: Option<IpAddr>) -> Self {
        match self {
            Self::AsTyped if peer.is_none_or(is_public) => Self::PublicOnly,
            same => same,
        }
    }
}

/// The blocks of IANA's special-purpose registry that are not globally reachable, and multicast.
const SPECIAL_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Whether an address is on the public internet. One that wraps an IPv4 address is judged by that.
///
/// ```
/// # use tooltally_mcp_probe::http::is_public;
/// assert!(!is_public("::ffff:10.0.0.1".parse()?));
/// # Ok::<(), std::net::AddrParseError>(())
/// ```
pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let differs =
        |(start, bits)| (address.to_bits() ^ u32::from_be_bytes(start)) >> (32 - bits) != 0u32;
    SPECIAL_V4.into_iter().all(differs)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let wrapped =
        |high, low| is_public_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => wrapped(high, low),
        // Teredo and other protocol assignments; documentation.
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

/// The address that a URL spells out, which no resolver will see.
pub(super) fn literal(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

/// A name that leads to no public address.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a public address")]
pub(super) struct NotPublic(pub String);

/// Resolves names to their public addresses only, so that the address checked is the one used.
pub(super) struct PublicResolver;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let public: Vec<SocketAddr> = found.filter(|found| is_public(found.ip())).collect();
            if public.is_empty() {
                return Err(NotPublic(name.as_str().to_owned()).into());
            }
            Ok(Box::new(public.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(host: &str) -> bool {
        is_public(literal(&format!("http://{host}/").parse().unwrap()).unwrap())
    }

    #[test]
    fn private_addresses_are_known_in_every_spelling() {
        let private = "0.0.0.0 0 10.1.2.3 100.127.255.255 127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 \
            169.254.0.1 172.31.255.255 192.168.0.1 198.19.0.1 224.0.0.1 255.255.255.255 [::] [::1] \
            [::ffff:127.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:c0a8:1::] [2001::1] \
            [2001:db8::1] [fc00::1] [fe80::1] [ff02::1]";
        for host in private.split(' ') {
            assert!(!judge(host), "{host}");
        }
    }

    #[test]
    fn the_neighbours_of_private_blocks_are_public() {
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 \
            223.255.255.255 [::ffff:11.0.0.0] [64:ff9b::11.0.0.0] [2001:200::] [2a00::]";
        for host in public.split(' ') {
            assert!(judge(host), "{host}");
        }
    }

    #[test]
    fn only_a_private_server_may_send_a_typed_url_on_to_a_private_address() {
        use AddressPolicy::*;
        let (public, private) = ("11.0.0.0".parse().ok(), "127.0.0.1".parse().ok());
        assert_eq!(AsTyped.onward(public), PublicOnly);
        assert_eq!(AsTyped.onward(None), PublicOnly);
        assert_eq!(AsTyped.onward(private), AsTyped);
        assert_eq!(PublicOnly.onward(private), PublicOnly);
        assert_eq!(AllowPrivate.onward(public), AllowPrivate);
    }
}
