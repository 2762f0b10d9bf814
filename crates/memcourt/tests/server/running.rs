//! A server for one test, and a client for it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use super::schema;
use crate::support::Project;

pub struct Running {
    pub child: Child,
    pub url: String,
    /// What the server printed as it started.
    pub announced: Value,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

/// Calls the API with a token, and holds every reply to the OpenAPI document.
pub struct Client<'a> {
    server: &'a Running,
    pub authorization: String,
    pub document: Value,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let command =
            command.args(["--listen", "127.0.0.1:0", "--json"]).stdin(Stdio::null()).stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let announced: Value = serde_json::from_str(&line).unwrap();
        Self {
            child,
            url: announced["url"].as_str().unwrap_or_else(|| panic!("{line}")).to_owned(),
            announced,
        }
    }

    pub fn serving(project: &Project) -> Self {
        Self::start(&mut project.command(&["serve"]))
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent = config.build().new_agent();
        let sent = match matches!(method, "GET" | "DELETE") {
            true => agent.run(request.body(()).unwrap()),
            false => agent.run(request.body(body).unwrap()),
        };
        let (parts, mut body) = sent.unwrap().into_parts();
        let text = String::from_utf8_lossy(&body.read_to_vec().unwrap()).into_owned();
        Reply { status: parts.status.as_u16(), headers: parts.headers, text }
    }

    pub fn client(&self, project: &Project, role: &str) -> Client<'_> {
        let grant = project.json(&["token", "create", "--role", role, "--name", role]);
        let authorization = format!("Bearer {}", grant["token"].as_str().unwrap());
        let document =
            self.send("GET", "/api/v1/openapi.json", &[("authorization", &authorization)], "").ok();
        Client { server: self, authorization, document }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Reply {
    #[track_caller]
    pub fn has(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        self.has(200).json()
    }

    pub fn header(&self, name: &str) -> &str {
        assert!(self.headers.get_all(name).iter().count() < 2, "{:?}", self.headers);
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Client<'_> {
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let (path, mut headers) = (format!("/api/v1{path}"), headers.to_vec());
        headers.push(("authorization", &self.authorization));
        if headers.iter().all(|(name, _)| *name != "content-type") {
            headers.push(("content-type", "application/json"));
        }
        let reply = self.server.send(method, &path, &headers, body);
        schema::check(&self.document, method, &path, &reply);
        reply
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, &[], &body.to_string())
    }

    /// Gives the new card's ID.
    #[track_caller]
    pub fn remember(&self, card: Value) -> String {
        self.post("/cards", card).ok()["card"]["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn upload(&self, files: &[(&str, &str)]) -> Reply {
        let parts = files.iter().map(|(name, content)| {
            format!("--edge\r\nContent-Disposition: form-data; name=\"files\"; filename=\"{name}\"\r\n\r\n{content}\r\n")
        });
        let body = format!("{}--edge--\r\n", parts.collect::<String>());
        self.send("POST", "/import", &[("content-type", "multipart/form-data; boundary=edge")], &body)
    }
}
