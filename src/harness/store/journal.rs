//! A file of finished runs. One process writes it, and only ever appends.
//!
//! It is named `<first>-<end>.<random>.runs`, after the runs that its process set out to play. It holds a header
//! and then frames. A frame is the length of its body, a policy's key and a run's number, then the body, which is a
//! [`RunRecord`] in postcard and the hash of any random instance, then a CRC-32 of all that. Numbers are little-endian. A frame that a kill has cut
//! short, or that fails its check, is a run that was never played.

use crate::harness::report::RunRecord;
use crate::saved::{check_header, header};
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The bytes of a frame before its body, and after it.
const HEAD: usize = 20;
const TAIL: usize = 4;

/// Runs wait in memory until they have taken this many seconds in all, or this many bytes. A write for each
/// would cost more than a very short run does.
const LONGEST_WAIT: f64 = 0.005;
const LARGEST_BUFFER: usize = 1 << 15;

/// So many bytes of the disk are held back, and are given up for the runs in hand if it fills.
const RESERVE: usize = 1 << 18;

/// Where a frame lies in its file.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    start: u64,
    length: usize,
}

/// The frames of one file that an experiment may use.
pub(super) struct Journal {
    pub path: PathBuf,
    /// By the position of the policy's key, and then by run.
    pub places: BTreeMap<usize, BTreeMap<usize, Frame>>,
}

impl Journal {
    /// The files in a folder that may have some of these runs, in the order of their names.
    pub fn list(folder: &Path, keys: &[u64], runs: Range<usize>) -> Result<Vec<Self>> {
        let may_overlap = |path: &PathBuf| -> Option<bool> {
            let name = path.file_name()?.to_str()?.strip_suffix(".runs")?;
            let (first, end) = name.split_once('.')?.0.split_once('-')?;
            Some(first.parse::<usize>().ok()? < runs.end && runs.start < end.parse().ok()?)
        };
        let mut paths = super::paths_in(folder)?;
        paths.retain(|path| may_overlap(path) == Some(true));
        paths.into_iter().map(|path| Self::scan(path, keys, runs.clone())).collect()
    }

    fn scan(path: PathBuf, keys: &[u64], runs: Range<usize>) -> Result<Self> {
        let failed = |cause| Error::io(&path, cause);
        let mut file = BufReader::new(File::open(&path).map_err(failed)?);
        let (size, mut first) = (file.get_ref().metadata().map_err(failed)?.len(), header());
        let (mut start, mut head, mut places) =
            (first.len() as u64, [0; HEAD], BTreeMap::<_, BTreeMap<_, _>>::new());
        // A power cut can leave a file of zeros, which holds no frame.
        if file.read_exact(&mut first).is_ok() && first[0] != 0 {
            check_header(&first).map_err(|problem| Error::file(&path, None, problem))?;
        }
        while file.read_exact(&mut head).is_ok() {
            let number = |bytes: Range<usize>| {
                head[bytes].iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte))
            };
            let (length, key, run) =
                (HEAD + number(0..4) as usize + TAIL, number(4..12), number(12..20) as usize);
            if start + length as u64 > size {
                break;
            }
            if let Some(policy) =
                keys.iter().position(|&own| own == key).filter(|_| runs.contains(&run))
            {
                places.entry(policy).or_default().insert(run, Frame { start, length });
            }
            file.seek_relative((length - HEAD) as i64).map_err(failed)?;
            start += length as u64;
        }
        Ok(Self { path, places })
    }
}

impl Frame {
    /// The run, unless its frame is damaged.
    pub fn read(self, file: &mut File) -> Option<RunRecord> {
        let mut frame = vec![0; self.length];
        file.seek(SeekFrom::Start(self.start)).and_then(|_| file.read_exact(&mut frame)).ok()?;
        let (checked, checksum) = frame.split_last_chunk::<TAIL>()?;
        if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let (record, rest) = postcard::take_from_bytes(&checked[HEAD..]).ok()?;
        Some(RunRecord { instance: rest.try_into().ok().map(u64::from_le_bytes), ..record })
    }
}

/// Appends runs to a new file, which it makes when there is something to write.
pub(in crate::harness) struct JournalWriter(Mutex<Output>);

struct Output {
    folder: PathBuf,
    runs: Range<usize>,
    file: Option<File>,
    reserve: Option<File>,
    /// What is not in the file yet, and how long those runs took.
    waiting: Vec<u8>,
    seconds: f64,
}

impl JournalWriter {
    pub fn new(folder: &Path, runs: Range<usize>) -> Self {
        let hold_back = || {
            tempfile::tempfile_in(folder)
                .and_then(|mut file| file.write_all(&vec![1; RESERVE]).map(|()| file))
        };
        let (folder, reserve) = (folder.into(), hold_back().ok());
        Self(Mutex::new(Output {
            folder,
            runs,
            file: None,
            reserve,
            waiting: Vec::new(),
            seconds: 0.0,
        }))
    }

    pub fn append(&self, key: u64, run: usize, record: &RunRecord) -> Result<()> {
        let mut frame =
            Vec::with_capacity(256 + 8 * record.regret.len() * (1 + record.metrics.len()));
        frame.extend(
            [&[0; 4][..], &key.to_le_bytes(), &(run as u64).to_le_bytes()].into_iter().flatten(),
        );
        let mut frame = postcard::to_extend(record, frame).map_err(Error::other)?;
        frame.extend(record.instance.into_iter().flat_map(u64::to_le_bytes));
        let length = u32::try_from(frame.len() - HEAD)
            .map_err(|_| Error::other("a run's curves are too long to store"))?;
        frame[..4].copy_from_slice(&length.to_le_bytes());
        frame.extend(crc32fast::hash(&frame).to_le_bytes());

        let output = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        output.waiting.extend(frame);
        output.seconds += record.seconds;
        if output.seconds < LONGEST_WAIT && output.waiting.len() < LARGEST_BUFFER {
            Ok(())
        } else {
            output.flush()
        }
    }

    pub fn close(self) -> Result<()> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).flush()
    }
}

impl Output {
    /// A full disk is an error even if the reserve makes room, since the runs to come would find none.
    fn flush(&mut self) -> Result<()> {
        self.write_waiting().map_err(|cause| {
            self.reserve = None;
            self.write_waiting().ok();
            Error::io(&self.folder, cause)
                .within("the store cannot take more runs, and keeps those that it has")
        })
    }

    fn write_waiting(&mut self) -> io::Result<()> {
        while !self.waiting.is_empty() {
            let Some(file) = &mut self.file else {
                let prefix = format!("{}-{}.", self.runs.start, self.runs.end);
                // `create_new` gives the user's usual permissions; tempfile's own are private.
                let file = tempfile::Builder::new()
                    .prefix(&prefix)
                    .suffix(".runs")
                    .make_in(&self.folder, |path| File::create_new(path))?;
                self.file = Some(file.keep()?.0);
                self.waiting.splice(..0, header());
                continue;
            };
            // Each piece that is written leaves the buffer, so that a second try goes on where this one stops.
            match file.write(&self.waiting) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(written) => drop(self.waiting.drain(..written)),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => (),
                Err(cause) => return Err(cause),
            }
        }
        self.seconds = 0.0;
        Ok(())
    }
}
