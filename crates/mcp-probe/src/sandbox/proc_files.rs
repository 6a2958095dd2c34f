//! Under Landlock, shows a job its own processes in `/proc`, and no others.
//!
//! Any process may read any other's command line there, which often holds a key. Landlock can only
//! allow paths that exist when the job starts, so it allows the first process's folder alone. The
//! job's later processes need theirs too: .NET does not start without it, and Node's
//! `process.memoryUsage()` throws.
//!
//! So a seccomp filter reports each opening of a file to the supervisor. It opens the job's own
//! status files on the job's behalf, and leaves every other path to the kernel, and thus to
//! Landlock. A job that changes a path after it was read gains nothing.
//!
//! The same mechanism lets a hidden file open as an empty one.
#![expect(
    unsafe_code,
    reason = "no maintained crate wraps seccomp's notifications without a C library"
)]

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc;
use std::thread;

use libc::{c_long, seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp, sock_filter};
use rustix::fs::{Mode, OFlags};

use super::job::Job;
use super::usage::descendants;
use crate::files::entries_in;

/// The plain files of a process's folder that runtimes read.
const STATUS_FILES: &str = "auxv cgroup children cmdline comm io limits maps mountinfo mounts \
    oom_score_adj smaps smaps_rollup stat statm status";
/// Longer than `/proc/PID/task/TID/` with any of those.
const MAX_PATH_BYTES: usize = 64;
/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`, which libc lacks.
const SYNC_WAKE_UP: u64 = 1;

/// The calls that open a file, with the positions of their path and flags.
const OPENING_CALLS: &[(c_long, usize, usize)] = &[
    (libc::SYS_openat, 1, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 0, 1),
];

/// The entries of `/proc` that Landlock may allow: the system-wide ones, and the folder of `pid`.
pub(super) fn readable_by(pid: u32) -> Vec<PathBuf> {
    let is_general = |entry: &fs::DirEntry| {
        !entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit)
            && entry.file_type().is_ok_and(|kind| !kind.is_symlink())
    };
    let general = entries_in("/proc").filter(is_general).map(|entry| entry.path());
    general.chain([format!("/proc/{pid}").into()]).collect()
}

/// Starts the job, and serves its requests for as long as this process lives.
pub(super) fn spawn(mut command: Command, job: &Job) -> io::Result<Child> {
    let blank: HashSet<_> = job.hidden.iter().filter(|_| job.hidden_look_empty).cloned().collect();
    let (started, child) = mpsc::channel();
    let (listening, listener) = mpsc::channel();
    // A filter holds for the thread that installs it and for that thread's children.
    thread::Builder::new().spawn(move || {
        // This can fail in a container. Only the first process then gets its folder in /proc.
        let _ = listen().map(|listener| listening.send(listener));
        drop(listening);
        let _ = started.send(command.spawn());
        // The job is killed when the thread that started it ends.
        loop {
            thread::park();
        }
    })?;
    thread::Builder::new()
        .spawn(move || listener.recv().map(|listener| serve(&listener, &blank)))?;
    let child = child.recv().map_err(io::Error::other)??;
    // Keep these open. The kernel recreates entries that it has dropped from its cache, and
    // Landlock's rules would not cover the new ones.
    let hold = |path| rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    std::mem::forget(readable_by(child.id()).into_iter().flat_map(hold).collect::<Vec<_>>());
    Ok(child)
}

fn listen() -> io::Result<OwnedFd> {
    rustix::thread::set_no_new_privs(true)?;
    let mut filter = filter();
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: `program` points to `filter`, and both outlive the call.
    let listener = unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    };
    if listener < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the call returned a new descriptor, which nothing else owns.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) })
}

/// Reports the calls that open a file for reading alone.
fn filter() -> Vec<sock_filter> {
    use libc::*;
    const ARGUMENTS_OFFSET: usize = 16;
    let step = |code: u32, k: u32, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let other_purposes = (O_ACCMODE | O_DIRECTORY | O_PATH) as u32;
    let mut filter = Vec::new();
    for &(call, _, flags) in OPENING_CALLS {
        filter.extend([
            step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
            step(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 0, 3),
            step(BPF_LD | BPF_W | BPF_ABS, (ARGUMENTS_OFFSET + 8 * flags) as u32, 0, 0),
            step(BPF_JMP | BPF_JSET | BPF_K, other_purposes, 1, 0),
            step(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF, 0, 0),
        ]);
    }
    filter.push(step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0));
    filter
}

fn serve(listener: &OwnedFd, blank: &HashSet<PathBuf>) {
    let fd = listener.as_raw_fd();
    // SAFETY: this request takes its flags by value. Kernels before 6.6 refuse it, and are slower.
    unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    loop {
        // SAFETY: the type is plain numbers, and the kernel demands that they start as zero.
        let mut request: seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request writes one `seccomp_notif`.
        if unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request) } < 0 {
            match io::Error::last_os_error().kind() {
                // A signal came, or the caller has died.
                io::ErrorKind::Interrupted | io::ErrorKind::NotFound => continue,
                _ => return,
            }
        }
        let file = own_status_file(&request).or_else(|| empty_file(&request, blank));
        let given = file.and_then(|file| give(listener, &request, &file));
        let response = seccomp_notif_resp {
            id: request.id,
            val: given.unwrap_or_default(),
            error: 0,
            flags: if given.is_some() { 0 } else { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 },
        };
        // SAFETY: this request reads one `seccomp_notif_resp`. It fails if the caller has died.
        unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
    }
}

/// Copies a descriptor into the caller, and returns its number there.
fn give(listener: &OwnedFd, request: &seccomp_notif, file: &File) -> Option<i64> {
    let copy = seccomp_notif_addfd {
        id: request.id,
        flags: 0,
        srcfd: file.as_raw_fd() as u32,
        newfd: 0,
        newfd_flags: libc::O_CLOEXEC as u32,
    };
    let fd = listener.as_raw_fd();
    // SAFETY: this request reads one `seccomp_notif_addfd`.
    let number = unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &raw const copy) };
    (number >= 0).then_some(number.into())
}

/// Opens the file that a call asks for, if it is a status file of one of the job's processes.
fn own_status_file(request: &seccomp_notif) -> Option<File> {
    let mut bytes = [0; MAX_PATH_BYTES];
    let path = path_of(request, &mut bytes)?;
    let path = if path == "/proc/mounts" { "self/mounts" } else { path.strip_prefix("/proc/")? };
    let (process, file) = path.split_once('/')?;
    let name = match file.split('/').collect::<Vec<_>>()[..] {
        [name] => name,
        ["task", thread, name] if thread.parse::<u32>().is_ok() => name,
        _ => return None,
    };
    STATUS_FILES.split_ascii_whitespace().find(|listed| *listed == name)?;
    let pid = match process {
        "self" => process_of(request.pid)?,
        "thread-self" => request.pid,
        other => other.parse().ok().filter(|&pid| is_in_the_job(pid))?,
    };
    File::open(format!("/proc/{pid}/{file}")).ok()
}

/// Opens an empty file, if a call asks for one of those that should look `blank`.
fn empty_file(request: &seccomp_notif, blank: &HashSet<PathBuf>) -> Option<File> {
    if blank.is_empty() {
        return None;
    }
    let mut bytes = [0; libc::PATH_MAX as usize];
    let path = Path::new(&format!("/proc/{}/cwd", request.pid)).join(path_of(request, &mut bytes)?);
    blank.contains(&path.canonicalize().ok()?).then(|| File::open("/dev/null").ok())?
}

fn path_of<'a>(request: &seccomp_notif, buffer: &'a mut [u8]) -> Option<&'a str> {
    let (_, position, _) =
        OPENING_CALLS.iter().find(|(call, ..)| *call == c_long::from(request.data.nr))?;
    read_text(request.pid, request.data.args[*position], buffer)
}

fn is_in_the_job(pid: u32) -> bool {
    descendants().iter().any(|own| own.as_raw_pid() as u32 == pid)
}

fn process_of(thread: u32) -> Option<u32> {
    let status = fs::read(format!("/proc/{thread}/status")).ok()?;
    // The kernel escapes line breaks in the name above it, which the job chooses.
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix("Tgid:"))?.trim().parse().ok()
}

/// Reads a C string of another process, unless it is longer than the buffer.
fn read_text(pid: u32, address: u64, buffer: &mut [u8]) -> Option<&str> {
    let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
    let remote = libc::iovec { iov_base: address as *mut _, iov_len: buffer.len() };
    // SAFETY: the call writes only to `local`, which describes `buffer`.
    let read = unsafe { libc::process_vm_readv(pid as i32, &local, 1, &remote, 1, 0) };
    let read = &buffer[..usize::try_from(read).ok()?];
    std::ffi::CStr::from_bytes_until_nul(read).ok()?.to_str().ok()
}
