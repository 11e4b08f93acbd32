//! A thread for each of the models' tasks.

use std::thread::JoinHandle;

use tokio::sync::watch;

use super::task::{Outcome, TaskJob, TaskReport, TaskReporter};
use super::worker::Order;

pub struct TaskThreads {
    running: Vec<(u64, Lingering)>,
    report: TaskReporter,
}

/// A task, which may be left to finish its request after its story has closed.
pub struct Lingering {
    order: watch::Sender<Order>,
    thread: JoinHandle<()>,
}

impl Lingering {
    pub fn wait(self) {
        let _ = self.thread.join();
    }
}

impl TaskThreads {
    pub fn new(report: TaskReporter) -> TaskThreads {
        TaskThreads { running: Vec::new(), report }
    }

    pub fn submit(&mut self, job: TaskJob) {
        self.running.retain(|(_, task)| !task.thread.is_finished());
        match job {
            TaskJob::Start(job) => {
                let (id, report, (order, orders)) = (job.id, self.report.clone(), watch::channel(Order::GoOn));
                match std::thread::Builder::new().spawn(move || super::worker::run(*job, &report, orders)) {
                    Ok(thread) => self.running.push((id, Lingering { order, thread })),
                    Err(error) => {
                        let failed = Outcome::Failed(format!("the task cannot start: {error}. Close some programs"));
                        (self.report)(id, TaskReport::Ended(failed.into()));
                    }
                }
            }
            TaskJob::Stop(id) => {
                if let Some((_, task)) = self.running.iter().find(|it| it.0 == id) {
                    task.order.send_replace(Order::Stop);
                }
            }
        }
    }

    /// After a hang-up, requests under way are left to finish.
    pub fn finish(self, has_hung_up: bool, lingering: &mut Vec<Lingering>) {
        for (_, task) in self.running {
            if !has_hung_up {
                task.order.send_replace(Order::Stop);
                task.wait();
                continue;
            }
            if *task.order.borrow() == Order::GoOn {
                task.order.send_replace(Order::WindDown);
            }
            lingering.push(task);
        }
    }
}
