//! Opening a worker's file, without ever losing a result that it holds.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Seek};
use std::path::Path;

use tooltally_core::limited;

use super::results::{JobResult, ResultsError, ResultsReader, ResultsWriter};
use super::{FileKind, Plan, Shard, Tally};
use crate::private_file;

/// Why a worker cannot write to a file. The file is left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Another worker is writing it.
    #[error("is being written by another worker")]
    InUse,
    /// It has the results of another part of the same plan.
    #[error("holds another shard of this plan")]
    OtherShard,
    /// It is not a results file, or its first line is damaged.
    #[error("holds something else")]
    Foreign,
}

/// What an earlier worker left in a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resumed {
    /// The results that it holds.
    pub done: Tally,
    /// How many lines were not results of the shard, and were removed.
    pub bad_lines: usize,
    /// Whether the file held the results of another plan, and was emptied.
    pub replaced_another_plan: bool,
}

impl ResultsWriter<File> {
    /// Opens the file for a shard's results, and locks it until the writer is dropped. Only its
    /// owner may read it, since results hold the operator's arguments.
    ///
    /// A file of this plan and shard is continued. One of another plan is replaced.
    pub fn open(path: &Path, plan: &Plan, shard: Shard) -> Result<(Self, Resumed), OpenError> {
        if path.exists() && !path.is_file() {
            let device = File::options().write(true).open(path)?;
            return Ok((Self::new(device, plan, shard)?, Resumed::default()));
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = lock(private_file::options().read(true).append(true).create(true).open(path)?)?;
        let header = match ResultsReader::new(BufReader::new(&file)) {
            Ok((header, _)) => Some(header),
            Err(ResultsError::Io(error)) => return Err(error.into()),
            Err(_) if holds_no_result(&file)? => None,
            Err(_) => return Err(OpenError::Foreign),
        };
        let is_hash = |text: &str| hex::decode_to_slice(text, &mut [0; 32]).is_ok();
        let is_continued = match &header {
            Some(header) if !is_hash(&header.plan) => return Err(OpenError::Foreign),
            Some(header) if header.plan != plan.hash() => false,
            Some(header) if header.shard != shard => return Err(OpenError::OtherShard),
            Some(_) => true,
            None => false,
        };
        private_file::restrict(path, 0o077)?;
        if !is_continued {
            file.set_len(0)?;
            let resumed = Resumed { replaced_another_plan: header.is_some(), ..Resumed::default() };
            return Ok((Self::new(file, plan, shard)?, resumed));
        }
        let (resumed, is_clean) = read_results(&file, plan, shard, |_| Ok(()))?;
        if is_clean {
            return Ok((Self(file), resumed));
        }
        // Copy the good lines and rename, so that nothing is lost if the process is killed.
        let real = path.canonicalize()?;
        let draft = real.with_added_extension(format!("draft-{}", std::process::id()));
        let copy = lock(private_file::options().create(true).truncate(true).open(&draft)?)?;
        let mut writer = Self::new(copy.try_clone()?, plan, shard)?;
        read_results(&file, plan, shard, |result| writer.write(result))?;
        copy.sync_all()?;
        fs::rename(draft, real)?;
        Ok((writer, resumed))
    }
}

fn lock(file: File) -> Result<File, OpenError> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse),
        // Some shared file systems have no locks.
        Err(TryLockError::Error(_)) | Ok(()) => Ok(file),
    }
}

/// Whether the file is empty, or has only a truncated header.
fn holds_no_result(mut file: &File) -> io::Result<bool> {
    const LONGEST_HEADER: u64 = 256;
    file.rewind()?;
    let head = limited::head(file, LONGEST_HEADER)?;
    let is_cut_short = (head.len() as u64) < LONGEST_HEADER && !head.contains(&b'}');
    Ok(head.is_empty() || FileKind::of(&head) == Some(FileKind::Results) && is_cut_short)
}

/// Passes each result of the shard to `keep`. Also says whether the file has nothing else, so that
/// it can be added to as it is.
fn read_results(
    mut file: &File,
    plan: &Plan,
    shard: Shard,
    mut keep: impl FnMut(&JobResult) -> io::Result<()>,
) -> Result<(Resumed, bool), OpenError> {
    file.rewind()?;
    let (_, mut reader) =
        ResultsReader::new(BufReader::new(file)).map_err(|_| OpenError::Foreign)?;
    let mut waiting: HashSet<_> = plan.shard(shard).into_iter().map(|job| job.id()).collect();
    let mut resumed = Resumed::default();
    while let Some(read) = reader.read().transpose() {
        match read {
            Ok(result) if waiting.remove(&result.server) => {
                resumed.done.add_result(&result);
                keep(&result)?;
            }
            Err(ResultsError::Io(error)) => return Err(error.into()),
            _ => resumed.bad_lines += 1,
        }
    }
    let is_clean = resumed.bad_lines == 0 && reader.ended;
    Ok((resumed, is_clean))
}
