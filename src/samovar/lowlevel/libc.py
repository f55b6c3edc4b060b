"""The C library: the functions, structs and constants that are the same on every supported target."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from typing import Annotated, NoReturn

from samovar.lowlevel.markers import extern, inline
from samovar.lowlevel.pointers import Address, CFunction, Ptr, VaList
from samovar.lowlevel.scalars import i32, u32
from samovar.lowlevel.structs import Length, Struct

STDIN, STDOUT, STDERR = 0, 1, 2
EPERM, ENOENT, EINTR, EAGAIN, ENOMEM, EBUSY, EEXIST, EINVAL, ETIMEDOUT = 1, 2, 4, 11, 12, 16, 17, 22, 110
O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND = 0, 1, 2, 0o100, 0o200, 0o1000, 0o2000
O_NONBLOCK, O_CLOEXEC = 0o4000, 0o2000000
F_OK, X_OK, W_OK, R_OK = 0, 1, 2, 4
SEEK_SET, SEEK_CUR, SEEK_END = 0, 1, 2
PROT_NONE, PROT_READ, PROT_WRITE, PROT_EXEC = 0, 1, 2, 4
MAP_SHARED, MAP_PRIVATE, MAP_FIXED, MAP_ANONYMOUS = 0x1, 0x2, 0x10, 0x20
MAP_POPULATE, MAP_FIXED_NOREPLACE = 0x8000, 0x100000
MAP_FAILED = -1
MADV_DONTNEED, MADV_HUGEPAGE, MADV_NOHUGEPAGE = 4, 14, 15
RTLD_LAZY, RTLD_NOW, RTLD_NOLOAD, RTLD_GLOBAL = 0x1, 0x2, 0x4, 0x100
CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID = 0, 1, 2, 3
SC_PAGESIZE, SC_NPROCESSORS_CONF, SC_NPROCESSORS_ONLN, SC_PHYS_PAGES, SC_AVPHYS_PAGES = 30, 83, 84, 85, 86
SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGKILL, SIGSEGV, SIGPIPE, SIGTERM = 1, 2, 3, 6, 9, 11, 13, 15
SIG_DFL, SIG_IGN = 0, 1
PTHREAD_CREATE_DETACHED = 1
NANOS_PER_SECOND = 1_000_000_000


class Timespec(Struct):
    seconds: int
    nanos: int


class DlInfo(Struct):
    file_name: Address
    file_base: Address
    symbol_name: Address
    symbol_address: Address


class PthreadAttributes(Struct):
    opaque: Annotated[Ptr[int], Length(8)]


@extern
def malloc(size: int) -> Address: ...


@extern
def calloc(count: int, size: int) -> Address: ...


@extern
def realloc(block: Address, size: int) -> Address: ...


@extern
def free(block: Address) -> None: ...


@extern
def memcmp(left: Address, right: Address, count: int) -> i32: ...


@extern
def memchr(start: Address, byte: i32, count: int) -> Address: ...


@extern
def strlen(text: Address) -> int: ...


@extern
def strerror(code: i32) -> Address: ...


@extern
def strtod(text: str, end: Ptr[Address]) -> float: ...


@extern
def snprintf(buffer: Address, size: int, template: str, *args: object) -> i32: ...


@extern
def vsnprintf(buffer: Address, size: int, template: Address, args: VaList) -> i32: ...


@extern
def getenv(name: str) -> Address: ...


@extern
def abort() -> NoReturn: ...


@extern
def exit(status: i32) -> NoReturn: ...


@extern("_exit")
def exit_immediately(status: i32) -> NoReturn: ...


@extern
def getpid() -> i32: ...


@extern
def kill(process: i32, number: i32) -> i32: ...


@extern
def signal(number: i32, handler: Address) -> Address: ...


@extern
def sysconf(name: i32) -> int: ...


@extern
def syscall(number: int, *args: object) -> int: ...


@extern("__errno_location")
def errno_location() -> Ptr[i32]: ...


@extern
def open(path: str, flags: i32, *args: object) -> i32: ...


@extern
def close(descriptor: i32) -> i32: ...


@extern
def read(descriptor: i32, buffer: Address, count: int) -> int: ...


@extern
def pread(descriptor: i32, buffer: Address, count: int, offset: int) -> int: ...


@extern
def write(descriptor: i32, buffer: Address, count: int) -> int: ...


@extern
def lseek(descriptor: i32, offset: int, whence: i32) -> int: ...


@extern
def access(path: str, mode: i32) -> i32: ...


@extern
def qsort(start: Address, count: int, size: int, compare: CFunction[[Address, Address], i32]) -> None: ...


@extern
def unlink(path: str) -> i32: ...
@extern
def rename(old: str, new: str) -> i32: ...


@extern
def pipe2(descriptors: Ptr[i32], flags: i32) -> i32: ...


@extern
def realpath(path: str, resolved: Address) -> Address: ...


@extern
def mmap(address: Address, size: int, protection: i32, flags: i32, descriptor: i32, offset: int) -> Address: ...


@extern
def munmap(address: Address, size: int) -> i32: ...


@extern
def mprotect(address: Address, size: int, protection: i32) -> i32: ...


@extern
def madvise(address: Address, size: int, advice: i32) -> i32: ...


@extern
def dlopen(path: str, flags: i32) -> Address: ...


@extern
def dlsym(library: Address, name: str) -> Address: ...


@extern
def dlclose(library: Address) -> i32: ...


@extern
def dlerror() -> Address: ...


@extern
def dladdr(address: Address, info: DlInfo) -> i32: ...


@extern
def clock_gettime(clock: i32, time: Timespec) -> i32: ...


@extern
def sched_yield() -> i32: ...


@extern
def sched_getaffinity(process: i32, size: int, mask: Address) -> i32: ...


@extern
def pthread_self() -> int: ...


@extern
def pthread_create(
    thread: Ptr[int], attributes: PthreadAttributes | None, start: CFunction[[Address], Address], argument: Address
) -> i32: ...


@extern
def pthread_join(thread: int, result: Ptr[Address]) -> i32: ...


@extern
def pthread_detach(thread: int) -> i32: ...


@extern
def pthread_attr_init(attributes: PthreadAttributes) -> i32: ...


@extern
def pthread_attr_destroy(attributes: PthreadAttributes) -> i32: ...


@extern
def pthread_attr_setstacksize(attributes: PthreadAttributes, size: int) -> i32: ...


@extern
def pthread_attr_setdetachstate(attributes: PthreadAttributes, state: i32) -> i32: ...


@extern
def pthread_attr_getstack(attributes: PthreadAttributes, lowest: Ptr[Address], size: Ptr[int]) -> i32: ...


@extern
def pthread_getattr_np(thread: int, attributes: PthreadAttributes) -> i32: ...


@extern
def pthread_getcpuclockid(thread: int, clock: Ptr[i32]) -> i32: ...


@extern
def pthread_setname_np(thread: int, name: str) -> i32: ...


@extern
def usleep(microseconds: u32) -> i32: ...


@inline
def errno() -> int:
    return errno_location()[0]
