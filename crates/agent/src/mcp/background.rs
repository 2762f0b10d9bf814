//! Embeds and compares new cards while a long-running server has nothing better to do.

use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::thread;

use memcourt_service::{Result, Service};

/// One low-priority thread. Dropping this stops it after its current batch, without waiting.
pub struct BackgroundEmbedder {
    wake: SyncSender<()>,
}

impl BackgroundEmbedder {
    /// Starts on the cards that wait already. `open` gives a memory of its own, with an embedder.
    ///
    /// If it fails, cards stay searchable by their words, and each packet's coverage counts them.
    pub fn start(open: impl Fn() -> Result<Service> + Send + 'static) -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        thread::Builder::new().name("embed".into()).spawn(move || work(&open, &woken)).ok();
        Self { wake }
    }

    /// For this thread, and those that it starts.
    pub fn lower_priority() {
        // Only on Linux is niceness a thread's own; elsewhere it would slow the whole server.
        #[cfg(target_os = "linux")]
        rustix::process::nice(10).ok();
    }

    /// Says that cards may have changed. It never blocks.
    pub fn wake(&self) {
        self.wake.try_send(()).ok();
    }
}

fn work(open: &dyn Fn() -> Result<Service>, woken: &Receiver<()>) {
    BackgroundEmbedder::lower_priority();
    let mut service = None;
    loop {
        let mut is_woken = false;
        service = service.or_else(|| open().ok()).filter(|service: &Service| {
            let mut go_on = || {
                let signal = woken.try_recv();
                is_woken |= signal.is_ok();
                signal != Err(TryRecvError::Disconnected)
            };
            service.embed(|_| go_on()).and_then(|_| service.compare(go_on)).is_ok()
        });
        if !is_woken && woken.recv().is_err() {
            return;
        }
    }
}
