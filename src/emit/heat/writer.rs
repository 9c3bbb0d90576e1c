//! Writes resources on a second thread while the first makes more.
//!
//! A large stack is therefore never held as values.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use indexmap::IndexMap;

use super::layout::entry;
use super::resource::{Key, Output, Parameter, Resource};
use crate::source::Text;

const TEMPLATE_VERSION: &str = "2016-10-14";
/// Section, resource, its attributes, its properties.
const BLOCK_LEVELS: usize = 4;
/// Few enough to stay in the processor's cache between the two threads.
const RESOURCES_IN_A_BATCH: usize = 256;
const WAITING_BATCHES: usize = 8;
/// Half as much again as is usual. Growing the text would copy it, while spare room is free.
const BYTES_FOR_A_RESOURCE: usize = 450;

type Batch = Vec<(Key, Resource)>;

pub struct Writer {
    batch: Batch,
    batches: SyncSender<Batch>,
    text: JoinHandle<Vec<u8>>,
}

impl Writer {
    pub fn new(expected_resources: usize) -> Writer {
        let (batches, received) = mpsc::sync_channel::<Batch>(WAITING_BATCHES);
        let text = thread::spawn(move || {
            let mut text = Vec::with_capacity(expected_resources * BYTES_FOR_A_RESOURCE);
            for (key, resource) in received.into_iter().flatten() {
                entry(&mut text, &key, &resource, 1, BLOCK_LEVELS);
            }
            text
        });
        Writer { batch: Vec::new(), batches, text }
    }

    pub fn resource(&mut self, key: Key, resource: Resource) {
        self.batch.push((key, resource));
        if self.batch.len() == RESOURCES_IN_A_BATCH {
            self.send();
        }
    }

    fn send(&mut self) {
        let batch = std::mem::replace(&mut self.batch, Vec::with_capacity(RESOURCES_IN_A_BATCH));
        // This fails only if the thread has panicked, which `finish` passes on.
        _ = self.batches.send(batch);
    }

    pub fn finish(
        mut self,
        description: &str,
        parameters: &IndexMap<Text, Parameter>,
        outputs: &IndexMap<&str, Output>,
    ) -> String {
        self.send();
        drop(self.batches);
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        entry(&mut head, "heat_template_version", &TEMPLATE_VERSION, 0, BLOCK_LEVELS);
        entry(&mut head, "description", &description, 0, BLOCK_LEVELS);
        entry(&mut head, "parameters", parameters, 0, BLOCK_LEVELS);
        head.extend(b"\nresources:");
        entry(&mut tail, "outputs", outputs, 0, BLOCK_LEVELS);
        tail.push(b'\n');
        let mut text = self.text.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        text.splice(..0, head.drain(1..));
        text.append(&mut tail);
        String::from_utf8(text).unwrap_or_default()
    }
}
