//! The task that writes packs. Whatever arrives during one write shares the next, and a write
//! goes on to its end whatever becomes of the requests that asked for it.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use crate::{
    Error,
    command::{Command, OVERHEAD_BYTES, Outcome},
    holdings::Holdings,
    persist::persist,
    plan::{PACK_BYTES, Plan, Request},
};

/// For commands that wait or are being written. When it is spent, uploads stop parsing.
const QUEUE_BYTES: usize = 48_000_000;
/// Each conflict means that another node's write went through.
const MAX_ATTEMPTS: usize = 64;

#[derive(Clone)]
pub struct Writer {
    queue: mpsc::Sender<Job>,
    room_bytes: Arc<Semaphore>,
}

/// The promise of one outcome for each command submitted.
pub struct Ticket(oneshot::Receiver<Result<Vec<Outcome>, Error>>);

struct Job {
    author: String,
    commands: Vec<Command>,
    reply: oneshot::Sender<Result<Vec<Outcome>, Error>>,
    room: OwnedSemaphorePermit,
}

impl Writer {
    /// The task ends when the last clone of the writer is dropped.
    pub fn start(holdings: Holdings) -> Self {
        let (queue, jobs) = mpsc::channel(QUEUE_BYTES / OVERHEAD_BYTES);
        tokio::spawn(run(holdings, jobs));
        Self {
            queue,
            room_bytes: Arc::new(Semaphore::new(QUEUE_BYTES)),
        }
    }

    /// Waits for room in the queue. Commands are carried out in the order submitted.
    pub async fn submit(&self, author: &str, commands: Vec<Command>) -> Result<Ticket, Error> {
        let size_bytes: usize = commands.iter().map(Command::size_bytes).sum();
        let room = self.room_bytes.clone();
        let room = room.acquire_many_owned(size_bytes.min(QUEUE_BYTES) as u32);
        let (reply, ticket) = oneshot::channel();
        let job = Job {
            author: author.into(),
            commands,
            reply,
            room: room.await.map_err(Error::internal)?,
        };
        self.queue.send(job).await.map_err(|_| stopped())?;
        Ok(Ticket(ticket))
    }
}

impl Ticket {
    pub async fn outcomes(self) -> Result<Vec<Outcome>, Error> {
        self.0.await.map_err(|_| stopped())?
    }
}

fn stopped() -> Error {
    Error::internal("the write was cut short. Send it again.")
}

async fn run(holdings: Holdings, mut queue: mpsc::Receiver<Job>) {
    while let Some(first) = queue.recv().await {
        let mut size_bytes = first.room.num_permits();
        let mut jobs = vec![first];
        while size_bytes < PACK_BYTES / 2
            && let Ok(job) = queue.try_recv()
        {
            size_bytes += job.room.num_permits();
            jobs.push(job);
        }
        // In a task of its own, a panic costs only these jobs.
        if let Err(error) = tokio::spawn(serve(holdings.clone(), jobs)).await {
            tracing::error!(%error, "a write was cut short");
        }
    }
}

async fn serve(holdings: Holdings, jobs: Vec<Job>) {
    let mut requests = Vec::new();
    for Job {
        author, commands, ..
    } in &jobs
    {
        requests.extend(commands.iter().map(|command| Request { author, command }));
    }

    let mut outcomes = Vec::new();
    let mut failure = None;
    while outcomes.len() < requests.len() && failure.is_none() {
        match write_pack(&holdings, &requests[outcomes.len()..]).await {
            Ok(more) => outcomes.extend(more),
            Err(error) => failure = Some(error),
        }
    }

    let mut outcomes = outcomes.into_iter();
    for job in jobs {
        let own: Vec<_> = outcomes.by_ref().take(job.commands.len()).collect();
        let answer = match &failure {
            Some(error) if own.len() < job.commands.len() => Err(error.clone()),
            _ => Ok(own),
        };
        // The request may have been dropped.
        job.reply.send(answer).ok();
    }
}

/// Carries out as many of `requests` as one pack can take, which is at least the first.
async fn write_pack(holdings: &Holdings, requests: &[Request<'_>]) -> Result<Vec<Outcome>, Error> {
    for _ in 0..MAX_ATTEMPTS {
        let (plan, outcomes) = Plan::make(holdings, requests).await?;
        match persist(holdings, plan).await {
            Err(error) if error.is_conflict() => tracing::debug!("another write came first"),
            persisted => return persisted.map(|()| outcomes),
        }
    }
    Err(Error::Contended)
}
