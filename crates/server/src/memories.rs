//! Where a request's memory comes from, and how work on it is queued.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use memcourt_agent::mcp::BackgroundEmbedder;
use memcourt_core::{Actor, Door};
use memcourt_service::team::Projection;
use memcourt_service::{Error, ErrorKind, Models, Result, ScanCache, Scope, Service, Workspace};
use tokio::sync::Semaphore;

use crate::problem::{Reply, blocking};
use crate::state::lock;
use crate::write_batcher::WriteBatcher;

/// How long a write waits for another process's lock. It is within the request's own time.
const PATIENCE: Duration = Duration::from_secs(20);
/// Other processes write too, and tell no one.
const LOOK_FOR_NEW_CARDS: Duration = Duration::from_secs(5);
const CATCH_UP: Duration = Duration::from_secs(10);
const MOST_VISITORS: usize = 200;
const MOST_VISITOR_EVENTS: u64 = 150;
const VISIT: Duration = Duration::from_secs(60 * 60);

/// Each lane has its own queue, so that neither a blocked write nor a long scan holds up questions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkQueue {
    Read,
    Write,
    /// Reads the whole memory.
    Scan,
    /// May wait for a model.
    Hearing,
}

#[derive(Clone)]
enum ServiceSource {
    Folder(Workspace),
    Team(Projection),
}

impl ServiceSource {
    fn open(&self, embedder: Option<Models>) -> Result<Service> {
        let service = match self {
            Self::Folder(workspace) => Service::open_with_patience(workspace, PATIENCE),
            Self::Team(projection) => projection.open(PATIENCE),
        };
        service.map(|service| service.with_models(embedder))
    }
}

/// Open connections to one memory.
pub struct ServicePool {
    /// `None`: a visitor's memory, which exists only as its one connection.
    source: Option<(ServiceSource, Option<Models>)>,
    idle: Mutex<Vec<Service>>,
    lanes: [Arc<Semaphore>; 4],
    /// Spares the review queue and the list of drift from reading every card each time.
    scan_cache: Arc<Mutex<ScanCache>>,
    pub write_batcher: WriteBatcher,
    /// With when it was last woken.
    embedding: Option<(BackgroundEmbedder, Mutex<Instant>)>,
}

impl ServicePool {
    pub fn of(workspace: Workspace, embedder: Option<Models>) -> Arc<Self> {
        Self::from(ServiceSource::Folder(workspace), embedder, 1)
    }

    /// Writes queue for the workspace's lock anyway, so the next can begin while the last is being reported.
    pub fn over(projection: Projection, embedder: Option<Models>) -> Arc<Self> {
        let pool = Self::from(ServiceSource::Team(projection), embedder, 2);
        let watched = Arc::downgrade(&pool);
        // An idle server would keep the words of a card that was forgotten through another.
        std::thread::spawn(move || {
            std::thread::sleep(CATCH_UP);
            while let Some(pool) = watched.upgrade() {
                pool.with(WorkQueue::Read, |service| service.view().map(drop)).ok();
                drop(pool);
                std::thread::sleep(CATCH_UP);
            }
        });
        pool
    }

    fn from(origin: ServiceSource, embedder: Option<Models>, writers: usize) -> Arc<Self> {
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        let lanes = [2 * cores, writers, 2, 8].map(|width| Arc::new(Semaphore::new(width)));
        let embedding = embedder.clone().map(|embedder| {
            let origin = origin.clone();
            (
                BackgroundEmbedder::start(move || origin.open(Some(embedder.clone()))),
                Mutex::new(Instant::now()),
            )
        });
        Arc::new(Self {
            source: Some((origin, embedder)),
            idle: Mutex::default(),
            lanes,
            scan_cache: Arc::default(),
            write_batcher: WriteBatcher::default(),
            embedding,
        })
    }

    pub fn around(service: Service) -> Arc<Self> {
        let only = Arc::new(Semaphore::new(1));
        Arc::new(Self {
            source: None,
            idle: Mutex::new(vec![service]),
            lanes: std::array::from_fn(|_| only.clone()),
            scan_cache: Arc::default(),
            write_batcher: WriteBatcher::default(),
            embedding: None,
        })
    }

    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work_queue: WorkQueue,
        work: impl FnOnce(&mut Service) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let (pool, turn) = (self.clone(), self.lanes[work_queue as usize].clone().acquire_owned().await);
        blocking(move || {
            // Held until the work ends, even if the request has been given up.
            let _turn = turn;
            pool.with(work_queue, work)
        })
        .await
    }

    fn with<T>(&self, work_queue: WorkQueue, work: impl FnOnce(&mut Service) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let mut service = match (idle, &self.source) {
            (Some(service), _) => service,
            (None, Some((origin, embedder))) => {
                origin.open(embedder.clone())?.with_scan_cache(self.scan_cache.clone())
            }
            (None, None) => return Err(Error::failed("this demo memory was lost; choose Start again")),
        };
        service.serve(None, &Scope::Shared, &Actor::agent(Door::Http))?;
        let is_bounded = self.source.is_none() && work_queue == WorkQueue::Write;
        let outcome =
            match is_bounded && service.view().is_ok_and(|view| view.head().seq >= MOST_VISITOR_EVENTS) {
                true => Err(Error::new(ErrorKind::Refused, "this demo memory is full; choose Start again")),
                false => work(&mut service),
            };
        lock(&self.idle).push(service);
        if let Some((embedder, woken)) = &self.embedding
            && (work_queue == WorkQueue::Write || lock(woken).elapsed() > LOOK_FOR_NEW_CARDS)
        {
            *lock(woken) = Instant::now();
            embedder.wake();
        }
        outcome
    }
}

/// The public demo's memories, by each visitor's secret.
#[derive(Default)]
pub struct Visitors(Mutex<HashMap<String, (Instant, Arc<ServicePool>)>>);

impl Visitors {
    pub fn find(&self, secret: &str) -> Option<Arc<ServicePool>> {
        let mut visitors = lock(&self.0);
        visitors.retain(|_, (arrived, _)| arrived.elapsed() < VISIT);
        visitors.get(secret).map(|(_, pool)| pool.clone())
    }

    /// When the house is full, the earliest visitor's memory makes room.
    pub fn admit(&self, secret: String, service: Service) -> Arc<ServicePool> {
        let (mut visitors, pool) = (lock(&self.0), ServicePool::around(service));
        if visitors.len() >= MOST_VISITORS {
            let earliest = visitors.values().map(|(arrived, _)| *arrived).min();
            visitors.retain(|_, (arrived, _)| Some(*arrived) != earliest);
        }
        visitors.insert(secret, (Instant::now(), pool.clone()));
        pool
    }

    pub fn dismiss(&self, secret: &str) {
        lock(&self.0).remove(secret);
    }
}

#[cfg(test)]
mod tests {
    use memcourt_service::Remember;

    use super::*;

    #[test]
    fn visitors_are_bounded_in_number_and_age() {
        let visitors = Visitors::default();
        for number in 0..=MOST_VISITORS {
            visitors.admit(number.to_string(), Service::transient(None).unwrap());
        }
        assert!(visitors.find("0").is_none() && visitors.find("200").is_some());
        if let Some(long_ago) = Instant::now().checked_sub(VISIT) {
            lock(&visitors.0).get_mut("200").unwrap().0 = long_ago;
            assert!(visitors.find("200").is_none());
        }
    }

    #[test]
    fn a_visitors_memory_fills_up_and_can_still_be_read() {
        let pool = ServicePool::around(Service::transient(None).unwrap());
        // A refused request is an event too, and the cheapest to make.
        let write = || {
            pool.with(WorkQueue::Write, |service| service.call(&Actor::person(Door::Http), Remember::new("")))
        };
        assert_eq!(
            (0..2 * MOST_VISITOR_EVENTS).take_while(|_| write().is_ok()).count() as u64,
            MOST_VISITOR_EVENTS - 1
        );
        assert!(pool.with(WorkQueue::Read, |service| service.view().map(drop)).is_ok());
    }
}
