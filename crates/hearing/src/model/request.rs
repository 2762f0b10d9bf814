//! A prompt, and its body in each of the APIs that a model may be reached through.

use serde::Serialize;
use serde_json::Value;

use crate::schema::Schema;

/// A reasoning model's thinking counts towards this. OpenAI advises this much room.
const MOST_OUTPUT_TOKENS: usize = 25_000;
/// Room for a local model's reply, which comes out of its context.
const LOCAL_OUTPUT_TOKENS: usize = 4_096;
/// Few tokenizers make less of any script.
const BYTES_PER_TOKEN: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Api {
    Responses,
    Chat,
    /// Ollama's own, which alone lets a request set the context and forbid dropping its start.
    Ollama,
}

pub(crate) struct Prompt {
    pub name: &'static str,
    pub instructions: String,
    pub messages: Vec<Message>,
    pub schema: Schema,
}

#[derive(Serialize)]
pub(crate) struct Message {
    role: &'static str,
    content: String,
}

impl Message {
    pub fn user(content: &Value) -> Self {
        Self { role: "user", content: content.to_string() }
    }

    pub fn assistant(content: &str) -> Self {
        Self { role: "assistant", content: content.to_owned() }
    }
}

/// What a server is sent beyond the least that its API needs.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    /// Bounds in the schema, without which small models repeat themselves until they are stopped.
    pub bounds: bool,
    /// Fields that some servers need and others refuse.
    pub optional_fields: bool,
}

/// These are types and not `json!`, which would sort the schema's keys.
#[derive(Serialize)]
#[serde(untagged)]
enum Body<'a> {
    Responses {
        model: &'a str,
        instructions: &'a str,
        input: Vec<InputItem<'a>>,
        text: TextOptions<'a>,
        max_output_tokens: usize,
        store: bool,
        /// llama.cpp obeys only this copy of the schema.
        #[serde(skip_serializing_if = "Option::is_none")]
        response_format: Option<ChatFormat<'a>>,
    },
    Chat {
        model: &'a str,
        messages: Vec<&'a Message>,
        response_format: ChatFormat<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_completion_tokens: Option<usize>,
    },
    Ollama {
        model: &'a str,
        messages: Vec<&'a Message>,
        format: Schema,
        options: OllamaOptions,
        stream: bool,
        truncate: bool,
        shift: bool,
    },
}

/// llama.cpp refuses an assistant's message without its `type`.
#[derive(Serialize)]
#[serde(tag = "type", rename = "message")]
struct InputItem<'a> {
    #[serde(flatten)]
    message: &'a Message,
    #[serde(skip_serializing_if = "Option::is_none")]
    phase: Option<&'static str>,
}

#[derive(Serialize)]
struct TextOptions<'a> {
    format: ResponsesFormat<'a>,
}

#[derive(Serialize)]
struct NamedSchema<'a> {
    name: &'a str,
    strict: bool,
    schema: Schema,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct ResponsesFormat<'a> {
    #[serde(flatten)]
    named: NamedSchema<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct ChatFormat<'a> {
    json_schema: NamedSchema<'a>,
}

#[derive(Serialize)]
struct OllamaOptions {
    num_ctx: usize,
    num_predict: usize,
}

impl Prompt {
    fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.instructions].into_iter().chain(self.messages.iter().map(|message| &message.content))
    }

    pub(super) fn most_tokens(&self) -> usize {
        self.texts().map(String::len).sum::<usize>() / BYTES_PER_TOKEN
    }

    /// No token spans two words.
    pub(super) fn fewest_tokens(&self) -> usize {
        self.texts().map(|text| text.split_whitespace().count()).sum()
    }

    pub(super) fn body(&self, api: Api, model: &str, extras: Extras) -> Vec<u8> {
        let named = |schema| NamedSchema { name: self.name, strict: true, schema };
        let schema = if extras.bounds { self.schema.bounded() } else { self.schema.clone() };
        let system = Message { role: "system", content: self.instructions.clone() };
        let messages = [&system].into_iter().chain(&self.messages).collect();
        let body = match api {
            Api::Responses => Body::Responses {
                model,
                instructions: &self.instructions,
                // Only final answers are kept, so each replayed turn was one.
                input: Vec::from_iter(self.messages.iter().map(|message| InputItem {
                    message,
                    phase: (message.role == "assistant").then_some("final_answer"),
                })),
                text: TextOptions { format: ResponsesFormat { named: named(self.schema.clone()) } },
                max_output_tokens: MOST_OUTPUT_TOKENS,
                store: false,
                response_format: extras.bounds.then(|| ChatFormat { json_schema: named(schema) }),
            },
            Api::Chat => Body::Chat {
                model,
                messages,
                response_format: ChatFormat { json_schema: named(schema) },
                max_completion_tokens: extras.optional_fields.then_some(MOST_OUTPUT_TOKENS),
            },
            Api::Ollama => Body::Ollama {
                model,
                messages,
                format: schema,
                // Each new size makes it load the model again, so there are few of them.
                options: OllamaOptions {
                    num_ctx: (self.most_tokens() + LOCAL_OUTPUT_TOKENS).next_power_of_two(),
                    num_predict: MOST_OUTPUT_TOKENS,
                },
                stream: false,
                truncate: false,
                shift: false,
            },
        };
        serde_json::to_vec(&body).unwrap_or_default()
    }
}
