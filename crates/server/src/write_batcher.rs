//! New cards that arrive together are committed together. A commit costs far more than a ruling, above all in a team.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use memcourt_core::{Actor, Nonce};
use memcourt_service::{Error, Remember, Ruling, Service};
use tokio::sync::oneshot;

use crate::memories::{ServicePool, WorkQueue};
use crate::problem::{Problem, Reply};
use crate::state::lock;

/// Bounds how long other writers wait for the lock.
const MOST_TOGETHER: usize = 64;

struct QueuedWrite {
    request: (Actor, Nonce, Remember),
    reply: oneshot::Sender<Reply<Ruling>>,
}

#[derive(Default)]
pub struct WriteBatcher(Mutex<VecDeque<QueuedWrite>>);

impl WriteBatcher {
    fn take(&self) -> Vec<QueuedWrite> {
        let mut queue = lock(&self.0);
        let count = queue.len().min(MOST_TOGETHER);
        queue.drain(..count).collect()
    }

    fn commit(&self, service: &Service) {
        let (requests, replies): (Vec<_>, Vec<_>) =
            self.take().into_iter().map(|waiting| (waiting.request, waiting.reply)).unzip();
        for (reply, ruling) in replies.into_iter().zip(service.remember_together(requests)) {
            // A request that was given up has nobody to tell.
            reply.send(ruling.map_err(Problem::from)).ok();
        }
    }
}

/// Waits for the ruling on `new`. Each request asks for one turn, and an earlier turn may do its work.
pub async fn remember(pool: Arc<ServicePool>, actor: Actor, id: Nonce, new: Remember) -> Reply<Ruling> {
    let (reply, ruling) = oneshot::channel();
    lock(&pool.write_batcher.0).push_back(QueuedWrite { request: (actor, id, new), reply });
    tokio::spawn(async move {
        let shared = pool.clone();
        let turn = pool.run(WorkQueue::Write, move |service| {
            shared.write_batcher.commit(service);
            Ok(())
        });
        if let Err(problem) = turn.await {
            for waiting in pool.write_batcher.take() {
                waiting.reply.send(Err(problem.clone())).ok();
            }
        }
    });
    ruling.await.map_err(|_| Error::failed("the server met a fault of its own; please report it"))?
}
