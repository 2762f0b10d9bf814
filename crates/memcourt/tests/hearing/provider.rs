//! A stand-in for a model's server, which gives scripted answers and checks every request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use memcourt_hearing::{Case, Hearing, Model};
use serde_json::{Value, json};

use crate::support::{Project, Run};

pub const KEY: &str = "dummy-key-for-tests";

/// Shaped like a credential, so that it must be redacted.
pub fn credential() -> String {
    format!("ghp_{}", "Zq7x".repeat(4) + "k29LmN0pRs4TuV8wXy1A")
}

#[derive(Clone)]
pub struct Answer {
    status: u16,
    headers: String,
    /// `None`: the request is left hanging.
    body: Option<String>,
}

impl Answer {
    pub fn http(status: u16, body: impl ToString) -> Self {
        Self { status, headers: String::new(), body: Some(body.to_string()) }
    }

    pub fn silence() -> Self {
        Self { body: None, ..Self::http(200, "") }
    }

    /// The connection is closed in the middle of the reply.
    pub fn dropped() -> Self {
        Self::http(0, "")
    }

    pub fn error(status: u16, code: &str) -> Self {
        Self::http(
            status,
            json!({ "error": { "message": format!("{code} for {KEY}"), "type": "error", "code": code } }),
        )
    }

    pub fn content(part: Value) -> Self {
        let output =
            json!([{ "type": "reasoning", "summary": [] }, { "type": "message", "content": [part] }]);
        Self::http(200, json!({ "status": "completed", "output": output }))
    }

    pub fn says(text: impl ToString) -> Self {
        Self::content(json!({ "type": "output_text", "text": text.to_string() }))
    }

    pub fn header(mut self, line: &str) -> Self {
        self.headers += &format!("{line}\r\n");
        self
    }
}

pub fn act(action: Value) -> Answer {
    Answer::says(json!({ "rationale": "The records point to it.", "action": action }))
}

pub fn inspect(record: &str) -> Answer {
    act(json!({ "type": "inspect", "record": record }))
}

pub fn propose(fields: Value) -> Answer {
    let changes =
        fields.as_object().unwrap().iter().map(|(field, value)| json!({ "field": field, "value": value }));
    act(json!({ "type": "propose", "changes": Vec::from_iter(changes) }))
}

pub fn finalize() -> Answer {
    act(json!({ "type": "finalize", "finding": "Done." }))
}

pub struct Provider {
    pub url: String,
    /// Each request's head and body.
    seen: Arc<Mutex<Vec<(String, String)>>>,
}

impl Provider {
    pub fn giving(answers: impl IntoIterator<Item = Answer>) -> Self {
        Self::greeting_with("", answers)
    }

    pub fn greeting_with(greeting: &'static str, answers: impl IntoIterator<Item = Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let provider =
            Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, mut answers) = (provider.seen.clone(), Vec::from_iter(answers).into_iter());
        thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                let Answer { status, headers, body } = if request.0.starts_with("get / ") {
                    Answer::http(200, greeting)
                } else {
                    seen.lock().unwrap().push(request);
                    answers.next().unwrap_or(Answer::error(400, "unexpected"))
                };
                if status == 0 {
                    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{").ok();
                    continue;
                }
                let Some(body) = body else {
                    hanging.push(stream);
                    continue;
                };
                let head = format!(
                    "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {}",
                    body.len()
                );
                stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).ok();
            }
        });
        provider
    }

    pub fn model(&self) -> Model {
        Model::new(&self.url, KEY).unwrap()
    }

    /// Hears a bundled case to its end, storing and reloading the hearing between turns.
    pub fn hear(&self, case: &str) -> Hearing {
        let model = self.model();
        let mut hearing = Hearing::open(Case::bundled(case).unwrap(), Some(&model)).unwrap();
        while hearing.is_open() {
            hearing = serde_json::from_str(&serde_json::to_string(&hearing).unwrap()).unwrap();
            hearing.step(Some(&model), None).unwrap();
        }
        self.requests();
        hearing
    }

    pub fn run(&self, project: &Project, arguments: &[&str]) -> Run {
        let run = Run::of(
            project.command(arguments).env("OPENAI_BASE_URL", &self.url).env("OPENAI_API_KEY", KEY),
            "",
        );
        assert!(!run.stdout.contains(KEY) && !run.stderr.contains(KEY), "{run:?}");
        self.requests();
        run
    }

    /// For the APIs that [`Provider::requests`] does not check: the run, and each request's path and body.
    pub fn run_with(&self, api: &str, project: &Project, arguments: &[&str]) -> (Run, Vec<(String, Value)>) {
        let mut command = project.command(arguments);
        let run = Run::of(
            command.env("OPENAI_BASE_URL", &self.url).env("OPENAI_API_KEY", KEY).env("OPENAI_API", api),
            "",
        );
        let read = |(head, body): &(String, String)| {
            (head.split(' ').nth(1).unwrap().to_owned(), body.parse().unwrap())
        };
        (run, self.seen.lock().unwrap().iter().map(read).collect())
    }

    /// The bodies as they were sent.
    pub fn sent(&self) -> Vec<String> {
        self.seen.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }

    /// The requests so far, each of which must be one that the hosted API would take.
    pub fn requests(&self) -> Vec<Value> {
        let seen = self.seen.lock().unwrap();
        let checked = seen.iter().map(|(head, body)| {
            assert!(
                head.starts_with("post /v1/responses ")
                    && head.contains(&format!("authorization: bearer {KEY}"))
            );
            assert!(!body.contains(KEY) && !body.contains(&credential()), "{body}");
            let body: Value = serde_json::from_str(body).unwrap();
            let format = &body["text"]["format"];
            assert_eq!((&body["store"], &format["strict"]), (&json!(false), &json!(true)));
            assert_eq!(
                (&format["type"], &format["schema"]["type"]),
                (&json!("json_schema"), &json!("object"))
            );
            assert!(body["max_output_tokens"] == 25_000 && format["name"].is_string());
            for item in body["input"].as_array().unwrap() {
                assert_eq!(item["type"], "message");
                assert_eq!(item["phase"].as_str(), (item["role"] == "assistant").then_some("final_answer"));
            }
            assert_strict(&format["schema"], 1);
            body
        });
        checked.collect()
    }
}

fn assert_strict(schema: &Value, depth: usize) {
    let allowed = ["type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"];
    assert!(
        depth <= 10 && schema.as_object().unwrap().keys().all(|key| allowed.contains(&key.as_str())),
        "{schema}"
    );
    let mut nested: Vec<&Value> = Vec::new();
    match schema["type"].as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().unwrap();
            let mut required: Vec<String> = serde_json::from_value(schema["required"].clone()).unwrap();
            required.sort();
            let mut names = Vec::from_iter(properties.keys().cloned());
            names.sort();
            assert_eq!((required, &schema["additionalProperties"]), (names, &json!(false)));
            nested.extend(properties.values());
        }
        Some("array") => nested.push(&schema["items"]),
        Some(scalar) => assert!(["string", "integer", "number", "boolean"].contains(&scalar)),
        None => nested.extend(schema["anyOf"].as_array().unwrap()),
    }
    assert!(schema["enum"].as_array().is_none_or(|words| !words.is_empty()));
    nested.into_iter().for_each(|each| assert_strict(each, depth + 1));
}

fn read_request(stream: &TcpStream) -> (String, String) {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap_or("0");
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    (head, String::from_utf8(body).unwrap())
}
