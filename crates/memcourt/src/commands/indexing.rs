//! Embeds a memory's cards: while the user waits, or in a process that outlives the command.

use std::fs::File;
use std::process::{Command, Stdio};

use memcourt_service::{Error, Result, Service};

use crate::context::Context;

/// Whoever holds this file's lock is embedding.
const LOCK: &str = "embedding.lock";

/// Does nothing unless cards wait and nobody is at them. If it cannot start, each answer says how many wait.
pub fn start_in_background(context: &Context, service: &Service) {
    let is_waiting = service.ledgers().any(|service| matches!(service.unembedded(), Ok(Some(1..))));
    if is_waiting
        && lock_file(context).is_ok_and(|lock| lock.try_lock().is_ok())
        && let Ok(program) = std::env::current_exe()
    {
        let mut command = Command::new(program);
        command
            .args(["model", "index", "--background"])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        super::detached(&mut command).spawn().ok();
    }
}

/// Says how many cards it embedded.
pub fn embed_all(context: &Context, service: &Service) -> Result<usize> {
    let (bar, lock) =
        (context.out.progress("embedding {bar:32} {pos}/{len}, {eta} left"), lock_file(context)?);
    let mut embedded = 0;
    for service in service.ledgers() {
        let all = service.unembedded()?.unwrap_or_default();
        bar.set_length(all as u64);
        // A card may be added or changed while the others are embedded.
        while let Some(waiting @ 1..) = service.unembedded()? {
            let show = |done| bar.set_position((all.saturating_sub(waiting) + done) as u64);
            if lock.try_lock().is_err() {
                show(0);
                std::thread::sleep(std::time::Duration::from_millis(200));
                continue;
            }
            let done = service.embed(|done| {
                show(done);
                true
            })?;
            if done == 0 {
                break;
            }
            embedded += done;
        }
    }
    Ok(embedded)
}

fn lock_file(context: &Context) -> Result<File> {
    let path = context.workspace()?.data_folder().join(LOCK);
    File::create(&path).map_err(Error::io("write", &path))
}
