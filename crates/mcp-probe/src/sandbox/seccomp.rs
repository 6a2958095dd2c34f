//! System-call filters for what namespaces and Landlock leave open.
//!
//! Many servers crash on a plain denial, so each call gets a result that they are known to handle.

use std::collections::BTreeMap;

use libc::{c_int, c_long};
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::job::Refusal;

/// Reports success without acting.
const PRETEND: c_int = 0;

// These have one number on every architecture, and libc does not have them all.
const SYS_FCHMODAT2: c_long = 452;
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;
/// `file_setattr` and all that came after it, with x32's copies of the older calls.
const FIRST_UNREVIEWED_CALL: u32 = 469;

const SOCKET_TYPE_MASK: u64 = 0xf;
const NETLINK_ADDRESS_BYTES: c_int = 12;
const F_SETOWN_EX: c_int = 15;
/// `FS_IOC_SETFLAGS`, `FS_IOC_SETVERSION`, `FS_IOC_FSSETXATTR`, `FS_IOC_ENABLE_VERITY` and
/// `FS_IOC_SET_ENCRYPTION_POLICY`, which alter a file that is open for reading; then `FIOSETOWN`
/// and `SIOCSPGRP`, which aim signals.
const DENIED_IOCTLS: [u32; 7] =
    [0x4008_6602, 0x4008_7602, 0x401c_5820, 0x4080_6685, 0x800c_6613, 0x8901, 0x8902];

/// An argument's index, a comparison, and the value compared with.
type Test = (u8, SeccompCmpOp, c_int);

/// For each error number, the calls that get it. A call with no rule always does.
#[derive(Default)]
struct Policy(BTreeMap<c_int, BTreeMap<c_long, Vec<Vec<Test>>>>);

pub(super) fn apply_common() -> Result<(), Refusal> {
    common().apply()
}

pub(super) fn apply_beside_landlock(network: bool, signals_scoped: bool) -> Result<(), Refusal> {
    let mut policy = common();
    policy.guard_file_metadata();
    policy.guard_sockets(network);
    policy.guard_other_processes(signals_scoped);
    policy.apply()
}

fn common() -> Policy {
    use libc::*;
    let mut policy = Policy::default();
    policy.always(ENOSYS, &[SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register]);
    policy.always(ENOSYS, &[SYS_keyctl, SYS_add_key, SYS_request_key]);
    policy.always(EPERM, &[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_unshare, SYS_setns]);
    policy.always(EPERM, &[SYS_syslog]);
    // A filter cannot see clone3's flags, and C libraries fall back to clone.
    policy.always(ENOSYS, &[SYS_clone3]);
    policy.when(EPERM, SYS_clone, [has_bits(0, CLONE_NEWUSER)]);
    // It could fill the disk between two measurements.
    policy.always(EOPNOTSUPP, &[SYS_fallocate]);
    // A network namespace does not block vsock, which reaches a virtual machine's host.
    policy.when(EAFNOSUPPORT, SYS_socket, [(0, Eq, AF_VSOCK)]);
    policy
}

fn has_bits(argument: u8, bits: c_int) -> Test {
    (argument, MaskedEq(bits as u64), bits)
}

impl Policy {
    fn guard_file_metadata(&mut self) {
        use libc::*;
        // Any error breaks `copyFile`, `shutil.copy2` and `git init`.
        self.always(PRETEND, &[SYS_fchmod, SYS_fchmodat, SYS_FCHMODAT2, SYS_utimensat]);
        self.always(PRETEND, &[SYS_fchown, SYS_fchownat]);
        self.always(ENOTSUP, &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_SETXATTRAT]);
        self.always(ENOTSUP, &[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr]);
        self.always(ENOTSUP, &[SYS_REMOVEXATTRAT]);
        for request in DENIED_IOCTLS {
            self.when(EPERM, SYS_ioctl, [(1, Eq, request as c_int)]);
        }
        // Before Linux 6.2, Landlock lets a file be emptied without opening it for writing.
        self.always(EPERM, &[SYS_truncate]);
        self.always(ENOSYS, &[SYS_openat2]);
        for mode in [O_RDONLY, O_ACCMODE] {
            let empties = |flags| [(flags, MaskedEq((O_ACCMODE | O_TRUNC) as u64), mode | O_TRUNC)];
            self.when(EPERM, SYS_openat, empties(2));
            #[cfg(target_arch = "x86_64")]
            self.when(EPERM, SYS_open, empties(1));
        }
        #[cfg(target_arch = "x86_64")]
        {
            self.always(PRETEND, &[SYS_chmod, SYS_chown, SYS_lchown]);
            self.always(PRETEND, &[SYS_utime, SYS_utimes, SYS_futimesat]);
        }
    }

    fn guard_sockets(&mut self, network: bool) {
        use libc::*;
        let of_type = |kind| (1, MaskedEq(SOCKET_TYPE_MASK), kind);
        let families = [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK];
        self.when(EAFNOSUPPORT, SYS_socket, families.map(|family| (0, Ne, family)));
        // `os.networkInterfaces()` needs the routing family.
        self.when(EAFNOSUPPORT, SYS_socket, [(0, Eq, AF_NETLINK), (2, Ne, NETLINK_ROUTE)]);
        self.when(EAFNOSUPPORT, SYS_socketpair, [(0, Ne, AF_UNIX)]);
        for kind in [SOCK_DGRAM, SOCK_RAW] {
            // A datagram pair can still send to sockets outside.
            self.when(EAFNOSUPPORT, SYS_socketpair, [of_type(kind)]);
        }
        if network {
            // Network access does not include Unix sockets, such as Docker's or an SSH agent's.
            self.when(EAFNOSUPPORT, SYS_socket, [(0, Eq, AF_UNIX)]);
            return;
        }
        for kind in [SOCK_DGRAM, SOCK_RAW, SOCK_SEQPACKET] {
            self.when(EAFNOSUPPORT, SYS_socket, [(0, Ne, AF_NETLINK), of_type(kind)]);
        }
        let is_not_tcp = [(0, Ne, AF_NETLINK), (2, Ne, 0), (2, Ne, IPPROTO_TCP)];
        self.when(EAFNOSUPPORT, SYS_socket, is_not_tcp);
        // Servers open callback ports as they start, and must think that they did.
        self.when(PRETEND, SYS_bind, [(2, Ne, NETLINK_ADDRESS_BYTES)]);
        self.always(PRETEND, &[SYS_listen]);
        self.always(EAGAIN, &[SYS_accept, SYS_accept4]);
        self.always(ENETUNREACH, &[SYS_connect]);
        // Fast Open connects without `connect`.
        for (call, flags) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
            self.when(ENETUNREACH, call, [has_bits(flags, MSG_FASTOPEN)]);
        }
    }

    fn guard_other_processes(&mut self, signals_scoped: bool) {
        use libc::*;
        self.always(ENOSYS, &[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_mq_open, SYS_mq_unlink]);
        self.always(ENOSYS, &[SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl]);
        self.always(ENOSYS, &[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl]);
        self.when(EPERM, SYS_prlimit64, [(0, Ne, 0)]);
        self.always(PRETEND, &[SYS_setpriority, SYS_ioprio_set]);
        for call in
            [SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr]
        {
            self.when(PRETEND, call, [(0, Ne, 0)]);
        }
        if signals_scoped {
            return;
        }
        // Before Linux 6.12, it may signal only its first process and its own group.
        let own = std::process::id() as c_int;
        self.when(EPERM, SYS_kill, [(0, Ne, 0), (0, Ne, own), (0, Ne, -own), (1, Ne, 0)]);
        for call in [SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo] {
            self.when(EPERM, call, [(0, Ne, own)]);
        }
        self.always(EPERM, &[SYS_pidfd_send_signal]);
        for command in [F_SETOWN, self::F_SETOWN_EX] {
            self.when(EPERM, SYS_fcntl, [(1, Eq, command)]);
        }
    }

    fn always(&mut self, errno: c_int, calls: &[c_long]) {
        self.0.entry(errno).or_default().extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    /// Answers `call` with `errno` when all the tests hold.
    fn when(&mut self, errno: c_int, call: c_long, tests: impl Into<Vec<Test>>) {
        self.0.entry(errno).or_default().entry(call).or_default().push(tests.into());
    }

    fn apply(self) -> Result<(), Refusal> {
        seccompiler::apply_filter(&refuse_unreviewed_calls()).map_err(Refusal::setup)?;
        for (errno, calls) in self.0 {
            let program = compile(errno, calls).map_err(Refusal::setup)?;
            seccompiler::apply_filter(&program).map_err(Refusal::setup)?;
        }
        Ok(())
    }
}

fn compile(
    errno: c_int,
    calls: BTreeMap<c_long, Vec<Vec<Test>>>,
) -> Result<BpfProgram, seccompiler::BackendError> {
    let condition = |(argument, operator, value): Test| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, (value as u32).into())
    };
    let rule = |tests: Vec<Test>| {
        SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?)
    };
    let mut rules = BTreeMap::new();
    for (call, alternatives) in calls {
        rules.insert(call, alternatives.into_iter().map(rule).collect::<Result<_, _>>()?);
    }
    let answer = SeccompAction::Errno(errno as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, SeccompAction::Allow, answer, architecture)?.try_into()
}

/// seccompiler matches single calls, and this needs a range.
fn refuse_unreviewed_calls() -> [sock_filter; 4] {
    use libc::*;
    let step = |code: u32, k, jf| seccompiler::sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNREVIEWED_CALL, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
        step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0),
    ]
}
