//! What every page's address carries on to the next: half of the sign-in, the memory and the branch.
//!
//! Browsers send a host's cookies to every port, so any other server on the host can read ours. They tell no other
//! origin a page's address, so the other half travels there. The memory and the branch do too, so that each tab has its
//! own. A link need not name any of them: it is given those of the page that it was followed from.

use axum::http::{HeaderMap, HeaderValue, Uri, header};

use crate::request_checks;

/// The script knows it too.
pub const KEY: &str = "k";
pub const MEMORY: &str = "memory";
pub const BRANCH: &str = "on";
/// In place of a branch. No branch's name starts so.
pub const MAIN_LINE: &str = "-";

/// The first parts of the paths that read or change cards. Only these work on a branch, or on private cards.
const CARD_PAGES: [&str; 7] = ["", "cards", "subjects", "review", "notes", "acts", "undo"];

#[derive(Debug, Clone, Default)]
pub struct Carried {
    pub key: Option<String>,
    pub memory: Option<String>,
    pub branch: Option<String>,
}

impl Carried {
    pub fn by(address: &Uri, headers: &HeaderMap) -> Self {
        let referrer = request_checks::text(headers, header::REFERER).unwrap_or_default();
        let given = |name| parameter(&address.to_string(), name).or_else(|| parameter(referrer, name));
        Self { key: given(KEY), memory: given(MEMORY), branch: given(BRANCH) }
    }

    /// `address`, with each part that it does not give itself.
    pub fn added_to(&self, address: &str) -> String {
        let branch = self.branch.as_ref().filter(|branch| is_about_cards(address) && *branch != MAIN_LINE);
        let parts = [(KEY, self.key.as_ref()), (MEMORY, self.memory.as_ref()), (BRANCH, branch)];
        let lacking = parts.into_iter().filter(|(name, _)| parameter(address, name).is_none());
        self::address(
            address,
            &Vec::from_iter(lacking.filter_map(|(name, value)| Some((name, value?.as_str())))),
        )
    }

    pub fn add_to_location(&self, headers: &mut HeaderMap) {
        let location =
            request_checks::text(headers, header::LOCATION).map(|location| self.added_to(location));
        if let Some(to) = location.and_then(|location| HeaderValue::try_from(location).ok()) {
            headers.insert(header::LOCATION, to);
        }
    }
}

pub fn is_about_cards(address: &str) -> bool {
    CARD_PAGES.contains(&address.split(['/', '?', '#']).nth(1).unwrap_or_default())
}

/// `page` with more parameters. An empty value is left out.
pub fn address(page: &str, parameters: &[(&str, &str)]) -> String {
    let given: Vec<_> = parameters.iter().filter(|(_, value)| !value.is_empty()).collect();
    let (start, fragment) = page.split_at(page.find('#').unwrap_or(page.len()));
    match serde_urlencoded::to_string(given).unwrap_or_default() {
        query if query.is_empty() => page.to_owned(),
        query => format!("{start}{}{query}{fragment}", if start.contains('?') { '&' } else { '?' }),
    }
}

/// `page` without its key, if it is one of this server's. A form may name any place.
pub fn own_page(page: &str) -> Option<String> {
    let is_plain = page.bytes().all(|byte| byte.is_ascii_graphic() && !b"\\#".contains(&byte));
    let path =
        page.split('?').next().filter(|path| is_plain && path.starts_with('/') && !path.starts_with("//"))?;
    let all = parameters(page);
    let kept =
        all.iter().filter(|(name, _)| name != KEY).map(|(name, value)| (name.as_str(), value.as_str()));
    Some(address(path, &Vec::from_iter(kept)))
}

fn parameter(address: &str, name: &str) -> Option<String> {
    parameters(address)
        .into_iter()
        .rfind(|(own, value)| own == name && !value.is_empty())
        .map(|(_, value)| value)
}

fn parameters(address: &str) -> Vec<(String, String)> {
    let query =
        address.split('#').next().and_then(|start| start.split_once('?')).map_or("", |(_, query)| query);
    serde_urlencoded::from_str(query).unwrap_or_default()
}
