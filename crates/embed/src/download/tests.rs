use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::*;
use crate::files::{self, VOCABULARY, WEIGHTS, sha256};
use crate::manifest::Pooling;
use crate::testing::Fixture;

/// Turns the true content of the weights file into the server's whole reply.
type Reply = fn(Vec<u8>) -> Vec<u8>;

fn reply(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

fn whole(body: Vec<u8>) -> Vec<u8> {
    reply("200 OK", body.len(), &body)
}

/// Serves the fixture as the hub does, by redirecting to where each file is kept.
fn serve(fixture: &Fixture, weights: Reply) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://user:hunter2@{}/", listener.local_addr().unwrap());
    let source = fixture.source.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            let bytes = if let Some(file) = path.strip_prefix("/tiny/model/resolve/abc/") {
                reply(&format!("302 Found\r\nLocation: /files/{file}"), 0, &[])
            } else {
                let file = path.strip_prefix("/files/").unwrap();
                let answer = if file == WEIGHTS { weights } else { whole };
                answer(fs::read(source.join(file)).unwrap())
            };
            let _ = stream.write_all(&bytes);
        }
    });
    endpoint
}

fn get(fixture: &Fixture, endpoint: &str) -> (Result<Installed, ModelError>, Vec<Progress>) {
    let digests =
        files::of_model(&fixture.source).map(|name| (name, sha256(&fixture.source.join(name)).unwrap()));
    let files = digests.each_ref().map(|(name, sha256)| Pinned {
        name,
        size: fs::metadata(fixture.source.join(name)).unwrap().len(),
        sha256,
    });
    let mut reports = Vec::new();
    let release = Release {
        repository: "tiny/model",
        revision: "abc",
        purpose: Purpose::Embedder,
        pooling: Pooling::Mean,
        files,
    };
    (release.install(endpoint, &fixture.models, &mut |progress| reports.push(progress)), reports)
}

#[test]
fn downloads_once_and_again_only_to_repair() {
    let fixture = Fixture::new();
    let endpoint = serve(&fixture, whole);
    let (model, reports) = get(&fixture, &endpoint);
    let (model, last) = (model.unwrap(), reports.last().unwrap());
    assert_eq!((model.name(), last.done), ("tiny/model", last.total));
    assert_eq!(model.id(), Fixture::new().install().unwrap().id());

    let (again, reports) = get(&fixture, &endpoint);
    assert_eq!((again.unwrap(), reports), (model.clone(), vec![]));

    fs::remove_file(model.folder.join(VOCABULARY)).unwrap();
    assert!(EmbeddingModel::load(&get(&fixture, &endpoint).0.unwrap()).is_ok());
}

#[test]
fn a_failed_download_names_its_cause_and_leaves_nothing() {
    let cases: [(Reply, &str); 5] = [
        (|_| reply("404 Not Found", 0, &[]), "status 404"),
        (|body| reply("200 OK", body.len(), &body[..100]), "ended after 100 of"),
        (|_| whole(b"<html>Sign in</html>".into()), "ended after 20 of"),
        (|body| whole(body.into_iter().rev().collect()), "checksum"),
        (|body| whole(vec![0; body.len() * 9]), "checksum"),
    ];
    for (weights, expected) in cases {
        let fixture = Fixture::new();
        let message = get(&fixture, &serve(&fixture, weights)).0.unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains(WEIGHTS), "{message}");
        assert!(!message.contains("hunter2"), "{message}");
        let left: Vec<_> = fs::read_dir(&fixture.models).unwrap().map(|e| e.unwrap().file_name()).collect();
        assert_eq!(left, [".memcourt-lock"]);
    }
}

#[test]
fn an_endpoint_that_is_no_address_is_named() {
    let message = get(&Fixture::new(), "not an address").0.unwrap_err().to_string();
    assert!(message.contains("not an http or https address") && message.contains("HF_ENDPOINT"), "{message}");
}
