"""Shuts a worker in: Landlock for files, seccomp for everything else, and resource limits."""

import contextlib
import ctypes
import errno
import os
import signal
import site
import stat
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import torch

MEMORY_BYTES = 2**30  # on top of what the worker has mapped at its start
FILE_BYTES = 8 * 2**20
OPEN_FILES = 32
NOBODY = 65534
THREADS = 64  # for all the workers that run as NOBODY

# Set by a root host, before it forks. Files are then closed by their modes, which works where Landlock is missing.
as_nobody = False
_data_at_start = 0

_KIT = Path(__file__).resolve().parents[3]
_SYSTEM_PATHS = ["/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime", "/dev/urandom"]
_HARDWARE_PATHS = ["/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"]

# Any other system call fails. That covers sockets, new programs, ptrace, chmod, chown and IPC.
_SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek open openat close close_range dup dup2 dup3 fsync fdatasync flock
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir rmdir unlink unlinkat rename renameat renameat2 ftruncate
    mmap munmap mremap mprotect madvise brk mbind get_mempolicy membarrier
    futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity sched_getparam sched_getscheduler getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer alarm pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit sysinfo uname
    getpid gettid getppid getuid geteuid getgid getegid getrandom poll ppoll select pselect6 exit exit_group
""".split()
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION_3 = 0x20080522


def _around_the_kit(path: Path) -> Iterator[Path]:
    """`path`, or if the kit lies inside it, everything in it but the kit."""
    if path in _KIT.parents:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around_the_kit(child)
    elif path != _KIT:
        yield path


@cache
def _readable() -> tuple[list[str], list[str]]:
    """The folders that may be listed, and the paths that may be read."""
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", *site.getsitepackages()]
    # A cluster's modules put installed packages on PYTHONPATH. A folder of the user's own there stays closed.
    installed = [entry for entry in sys.path if os.path.isabs(entry) and any(Path(entry).glob("*.dist-info"))]
    names = [
        *python,
        *installed,
        site.getusersitepackages(),
        str(Path(torch.__file__).parents[1]),
        *_SYSTEM_PATHS,
        *_HARDWARE_PATHS,
    ]
    roots = {Path(name).resolve() for name in names if os.path.exists(name)}
    listable = [str(root) for root in roots if root.is_dir()]
    return listable, [str(path) for root in roots for path in _around_the_kit(root)]


@cache
def obstacle() -> str | None:
    """Why this system can't confine a worker, or None if it can."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    try:
        import landlock
        import pyseccomp  # noqa: F401

        landlock.landlock_abi_version()
    except (ImportError, OSError, RuntimeError) as error:
        return f"confinement needs Landlock (Linux 5.13 or newer) and libseccomp: {error}"
    _readable()  # worked out once, before any fork
    return None


def _mapped_bytes(field: int) -> int:
    import resource

    return int(Path("/proc/self/statm").read_text().split()[field]) * resource.getpagesize()


def limit_data(extra_bytes: int) -> None:
    """Unlike the limit on all that is mapped, this one does not count a library's code."""
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (_data_at_start + extra_bytes,) * 2)


def _limit_resources() -> None:
    import resource

    global _data_at_start
    limits = {resource.RLIMIT_FSIZE: FILE_BYTES, resource.RLIMIT_NOFILE: OPEN_FILES, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = _mapped_bytes(0) + MEMORY_BYTES
        _data_at_start = _mapped_bytes(5)
        with contextlib.suppress(OSError):  # if the machine runs out of memory, this is the process to kill
            Path("/proc/self/oom_score_adj").write_text("1000")
    if as_nobody:
        limits[resource.RLIMIT_NPROC] = THREADS
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _become_nobody(scratch: str) -> None:
    os.chown(scratch, NOBODY, NOBODY)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    for library in (os, torch):  # if these are closed to it, that must be the grader's fault and not a student's zero
        os.close(os.open(str(library.__file__), os.O_RDONLY))


def _drop_privileges() -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "could not drop capabilities")


def _restrict_files(scratch: str) -> None:
    from landlock import FSAccess, Ruleset

    listable, readable = _readable()
    rules = Ruleset()
    rules.allow(*listable, rules=FSAccess.READ_DIR)
    rules.allow(*filter(os.path.exists, readable), rules=FSAccess.READ_FILE)
    files = FSAccess.all_file() & ~FSAccess.EXECUTE
    folders = FSAccess.READ_DIR | FSAccess.MAKE_DIR | FSAccess.REMOVE_DIR | FSAccess.MAKE_REG | FSAccess.REMOVE_FILE
    rules.allow(os.devnull, rules=files)
    rules.allow(scratch, rules=files | folders)
    rules.apply()


def _restrict_system_calls() -> None:
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.EPERM))
    for name in _SYSTEM_CALLS:
        rules.add_rule(ALLOW, name)
    # Threads, but no processes. The C library falls back from clone3, whose flags a filter can't see.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    for name in ("kill", "tgkill"):
        rules.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
    # A folder that its owner can't list or write could be neither measured nor cleared away.
    rules.add_rule(ALLOW, "mkdir", Arg(1, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    rules.add_rule(ALLOW, "mkdirat", Arg(2, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    rules.add_rule(ALLOW, "umask", Arg(0, MASKED_EQ, stat.S_IRWXU, 0))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    # Not F_SETOWN, which can aim a signal at another process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for command in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, command))
    rules.load()


def confine(scratch: str) -> None:
    """Apply all that this system offers to the calling process, for good."""
    if os.name == "posix":
        _limit_resources()
    if as_nobody:
        _become_nobody(scratch)
    if obstacle() is None:
        _drop_privileges()
        _restrict_files(scratch)
        _restrict_system_calls()
    elif as_nobody:
        _drop_privileges()
        with contextlib.suppress(ImportError, OSError, RuntimeError):  # some container runtimes have no filters either
            _restrict_system_calls()
