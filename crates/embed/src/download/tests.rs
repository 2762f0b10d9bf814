use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use super::*;
use crate::files::{self, VOCABULARY, WEIGHTS, sha256};
use crate::manifest::Pooling;
use crate::releases::Pinned;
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
fn serve(fixture: &Fixture, weights: Reply) -> Hub {
    serve_in_turn(fixture, vec![weights; 9]).0
}

/// Also gives the head of each request for the weights, at the hub and where they are kept.
fn serve_in_turn(fixture: &Fixture, mut weights: Vec<Reply>) -> (Hub, Arc<Mutex<Vec<String>>>) {
    let heads = Arc::<Mutex<Vec<String>>>::default();
    let seen = heads.clone();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://user:hunter2@{}/", listener.local_addr().unwrap());
    let (source, port) = (fixture.source.clone(), listener.local_addr().unwrap().port());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            if path.ends_with(WEIGHTS) {
                seen.lock().unwrap().push(head.join("\n"));
            }
            let bytes = if let Some(file) = path.strip_prefix("/tiny/model/resolve/abc/") {
                reply(&format!("302 Found\r\nLocation: http://localhost:{port}/files/{file}"), 0, &[])
            } else {
                let file = path.strip_prefix("/files/").unwrap();
                let answer = if file == WEIGHTS { weights.remove(0) } else { whole };
                answer(fs::read(source.join(file)).unwrap())
            };
            let _ = stream.write_all(&bytes);
        }
    });
    (Hub { endpoint, ..Hub::default() }, heads)
}

fn get(fixture: &Fixture, hub: &Hub) -> (Result<Installed, ModelError>, Vec<Progress>) {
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
    (release.install(hub, &fixture.models, &mut |progress| reports.push(progress)), reports)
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
fn a_failed_download_names_its_cause_and_installs_nothing() {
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
        assert_eq!(installed(&fixture.models, Purpose::Embedder), None);
        assert!(get(&fixture, &serve(&fixture, whole)).0.is_ok(), "{message}");
    }
}

#[test]
fn a_limit_is_waited_out_and_a_cut_download_goes_on_and_only_the_hub_sees_the_token() {
    let fixture = Fixture::new();
    let replies: Vec<Reply> = vec![
        |_| reply("429 Too Many Requests\r\nRateLimit: \"resolvers\";r=0;t=0", 0, &[]),
        |body| reply("200 OK", body.len(), &body[..100]),
        |_| reply("404 Not Found", 0, &[]),
        |body| reply("206 Partial Content\r\nContent-Range: bytes 100-9/9", body.len() - 100, &body[100..]),
    ];
    let (hub, heads) = serve_in_turn(&fixture, replies);
    let hub =
        Hub { token: Some("hf_dummy".into()), endpoint: hub.endpoint.replace("user:hunter2@", ""), ..hub };
    assert!(get(&fixture, &hub).0.is_err());
    assert!(get(&fixture, &hub).0.is_ok());
    let heads = heads.lock().unwrap();
    assert!(heads.last().unwrap().contains("range: bytes=100-"));
    assert!(
        heads.iter().all(|head| head.contains("Bearer hf_dummy") == head.contains("/resolve/")),
        "{heads:?}"
    );
}

#[test]
fn offline_only_the_hubs_cache_is_used() {
    let fixture = Fixture::new();
    let (cache, (hub, heads)) = (tempfile::tempdir().unwrap(), serve_in_turn(&fixture, Vec::new()));
    let hub = Hub { cache: Some(cache.path().into()), is_offline: true, ..hub };
    assert!(get(&fixture, &hub).0.unwrap_err().to_string().contains("HF_HUB_OFFLINE"));
    let snapshot = cache.path().join("models--tiny--model/snapshots/another-revision");
    fs::create_dir_all(&snapshot).unwrap();
    for name in files::of_model(&fixture.source) {
        fs::copy(fixture.source.join(name), snapshot.join(name)).unwrap();
    }
    assert!(get(&fixture, &hub).0.is_ok() && heads.lock().unwrap().is_empty());
}

#[test]
fn an_endpoint_that_is_no_address_is_named() {
    let message = get(&Fixture::new(), &Hub { endpoint: "not an address".into(), ..Hub::default() })
        .0
        .unwrap_err()
        .to_string();
    assert!(message.contains("not an http or https address") && message.contains("HF_ENDPOINT"), "{message}");
}
