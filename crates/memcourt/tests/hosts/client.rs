//! An MCP client that shows the wire, in both handshakes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Project;

/// Only so that a server that hangs fails the test.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Handshake {
    Initialize,
    Discover,
}

pub const HANDSHAKES: [Handshake; 2] = [Handshake::Initialize, Handshake::Discover];

pub struct Client {
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<String>,
    sent: u64,
    /// Goes with every request.
    pub meta: Value,
}

impl Client {
    pub fn new(project: &Project) -> Self {
        Self::start(project.command(&["mcp"]), Handshake::Discover, json!({}))
    }

    pub fn start(mut command: Command, handshake: Handshake, capabilities: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, output)) = (server.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        let mut client = Self { input: server.stdin.take(), server, output, sent: 0, meta: json!({}) };
        let info = json!({ "name": "test", "version": "1" });
        let greeting = if handshake == Handshake::Discover {
            client.meta = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": info,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            });
            client.request("server/discover", json!({}))
        } else {
            let offer =
                json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": info });
            let greeting = client.request("initialize", offer);
            client.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
            greeting
        };
        assert!(greeting["result"]["instructions"].as_str().unwrap().contains("untrusted"), "{greeting}");
        client
    }

    pub fn write(&mut self, line: impl std::fmt::Display) {
        self.input.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn send(&mut self, method: &str, mut params: Value) {
        self.sent += 1;
        params["_meta"] = self.meta.clone();
        self.write(json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params }));
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.output.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.receive()
    }

    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"].take()
    }

    /// The structured result of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].take()
    }

    /// The message of a call that must fail.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["structuredContent"]["error"]["message"].as_str().unwrap().to_owned()
    }

    /// Closes the server's input, expects it to exit cleanly, and gives all that it still sent.
    pub fn close(mut self) -> Vec<Value> {
        self.input = None;
        let mut rest = Vec::new();
        loop {
            match self.output.recv_timeout(PATIENCE) {
                Ok(line) => rest.push(serde_json::from_str(&line).unwrap()),
                Err(end) => {
                    break assert_eq!(end, mpsc::RecvTimeoutError::Disconnected, "the server did not exit");
                }
            }
        }
        assert!(self.server.wait().unwrap().success());
        rest
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
