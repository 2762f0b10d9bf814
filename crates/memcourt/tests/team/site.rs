//! A running server, and laptops that join it.

#![allow(dead_code, reason = "each test binary uses its own part of this")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::{Project, Run};

pub struct Site {
    /// The server's own machine.
    pub project: Project,
    /// What names its database, if it has one.
    pub options: Vec<String>,
    pub url: String,
    server: Option<Child>,
}

impl Site {
    pub fn start(project: Project, options: Vec<String>) -> Self {
        let mut site = Self { project, options, url: "http://127.0.0.1:0".into(), server: None };
        site.resume();
        site
    }

    /// Starts the server at the address that it had.
    pub fn resume(&mut self) {
        let log = std::fs::File::create(self.project.scratch().join("log")).unwrap();
        let address = self.url.trim_start_matches("http://");
        let mut command = self.project.command(&["serve", "--json", "--log", "--listen", address]);
        // Hearings open as live ones. No test takes a live turn, and it could reach only this server.
        command.env("OPENAI_API_KEY", "unused").env("OPENAI_BASE_URL", &self.url);
        let server = self
            .server
            .insert(command.args(&self.options).stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let announced: Value = serde_json::from_str(&line).unwrap();
        self.url = announced["url"].as_str().unwrap_or_else(|| panic!("{line}")).to_owned();
    }

    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.kill().ok();
            server.wait().ok();
        }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.project.scratch().join("log")).unwrap()
    }

    /// Runs a command on the server's machine, with its database.
    pub fn admin(&self, arguments: &[&str]) -> Run {
        Run::of(self.project.command(arguments).args(&self.options).arg("--json"), "")
    }

    pub fn token(&self, member: &str, role: &str) -> String {
        let grant = self.admin(&["token", "create", "--role", role, "--name", member]).exits(0).json();
        grant["token"].as_str().unwrap().to_owned()
    }

    pub fn join(&self, laptop: &Project, token: &str) -> Run {
        Run::of(&mut laptop.command(&["remote", "add", &self.url, "--json"]), token)
    }

    pub fn laptop(&self, member: &str, role: &str) -> Project {
        let laptop = Project::bare();
        self.join(&laptop, &self.token(member, role)).exits(0);
        laptop
    }

    /// The status and the body. A request with a body is a POST.
    pub fn call(&self, token: &str, path: &str, body: Option<Value>) -> (u16, String) {
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        let (url, bearer) = (format!("{}{path}", self.url), format!("Bearer {token}"));
        let mut response = match body {
            Some(body) => agent
                .post(url)
                .header("authorization", bearer)
                .header("accept", "application/json, text/event-stream")
                .content_type("application/json")
                .send(body.to_string()),
            None => agent.get(url).header("authorization", bearer).call(),
        }
        .unwrap();
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    #[track_caller]
    pub fn api(&self, token: &str, path: &str, body: Option<Value>) -> Value {
        let (status, text) = self.call(token, &format!("/api/v1/{path}"), body);
        assert_eq!(status, 200, "{text}");
        serde_json::from_str(&text).unwrap()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Whether any file under `folder` holds `words`.
pub fn holds(folder: &Path, words: &str) -> bool {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match path.is_dir() {
        true => holds(&path, words),
        false => std::fs::read(&path).is_ok_and(|content| String::from_utf8_lossy(&content).contains(words)),
    })
}
