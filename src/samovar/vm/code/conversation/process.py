"""The compiler's process, on a pair of pipes. Nothing that it does, dying included, can harm the program."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import (
    Address,
    Ptr,
    Struct,
    bytes_of,
    c_string,
    extern,
    i16,
    i32,
    libc,
    local_array,
    reinterpret,
    scratch_array,
    scratch_scope,
    static,
)
from samovar.spec.questions import MESSAGE_HEADER_WORDS, WORD_SIZE, Message
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.conversation.words import Words
from samovar.vm.code.flags import DUMP_FOLDER, DUMP_METHODS, MERGE_STORES, PRINT_COMPILATION
from samovar.vm.code.install import PRINT_ASSEMBLY
from samovar.vm.code.stress import STRESS_PLACEMENT, STRESS_SEED
from samovar.vm.launch.options import options
from samovar.vm.launch.shutdown import at_exit
from samovar.vm.launch.statistics import counter
from samovar.vm.threads.safepoints import blocked

OPAQUE_WORDS = 64  # Room for either of posix_spawn's structs.
SPAWN_IN_OWN_GROUP = 2  # Out of reach of the terminal's signals, which are the program's to handle.
LONGEST_MESSAGE = 1 << 24
MOST_SETTINGS = 8
READ_END, WRITE_END = 0, 1
STARTS = counter("compiler", "processes")


@extern
def posix_spawnp(
    pid: Ptr[i32], path: Address, actions: Ptr[int], attributes: Ptr[int], argv: Ptr[Address], envp: Ptr[Address]
) -> i32: ...
@extern
def posix_spawn_file_actions_init(actions: Ptr[int]) -> i32: ...
@extern
def posix_spawn_file_actions_destroy(actions: Ptr[int]) -> i32: ...
@extern
def posix_spawn_file_actions_adddup2(actions: Ptr[int], descriptor: i32, copy: i32) -> i32: ...
@extern
def posix_spawn_file_actions_addopen(actions: Ptr[int], descriptor: i32, path: str, flags: i32, mode: i32) -> i32: ...
@extern
def posix_spawnattr_init(attributes: Ptr[int]) -> i32: ...
@extern
def posix_spawnattr_setflags(attributes: Ptr[int], flags: i16) -> i32: ...
@extern
def waitpid(pid: i32, status: Ptr[i32], flags: i32) -> i32: ...


def transfer(descriptor: int, start: Address, size: int, is_writing: bool) -> bool:
    """Move all of the bytes, or fail."""
    done = 0
    while done < size:
        moved = (
            libc.write(descriptor, start + done, size - done)
            if is_writing
            else libc.read(descriptor, start + done, size - done)
        )
        if moved > 0:
            done += moved
        elif moved == 0 or libc.errno() != libc.EINTR:
            return False
    return True


def settings() -> Iterator[str]:
    """The flags that the compiler obeys, as its arguments."""
    if PRINT_ASSEMBLY.value:
        yield "--print-assembly"
    if not MERGE_STORES.value:
        yield "--no-merging"
    if STRESS_PLACEMENT.value:
        yield f"--stress-seed={STRESS_SEED.value}"
    if DUMP_FOLDER.value:
        yield f"--dump-folder={DUMP_FOLDER.value}"


def spawn(standard_input: int, standard_output: int) -> int:
    """Give the new process's id, or 0."""
    command = options.compiler_command
    argv = scratch_array(Address, len(command) + MOST_SETTINGS + 1)
    for position, word in enumerate(command):
        argv[position] = bytes_of(word)
    for position, word in enumerate(settings()):
        argv[len(command) + position] = c_string(word)
    actions, attributes, pid = local_array(int, OPAQUE_WORDS), local_array(int, OPAQUE_WORDS), local_array(i32, 1)
    posix_spawn_file_actions_init(actions)
    posix_spawn_file_actions_adddup2(actions, standard_input, libc.STDIN)
    posix_spawn_file_actions_adddup2(actions, standard_output, libc.STDOUT)
    if not PRINT_COMPILATION.value and not DUMP_METHODS.value:
        posix_spawn_file_actions_addopen(actions, libc.STDERR, "/dev/null", libc.O_WRONLY, 0)
    posix_spawnattr_init(attributes)
    posix_spawnattr_setflags(attributes, SPAWN_IN_OWN_GROUP)
    environment = reinterpret(Ptr[Ptr[Address]], libc.dlsym(Address.null(), "environ"))[0]
    failure = posix_spawnp(pid, argv[0], actions, attributes, argv, environment)
    posix_spawn_file_actions_destroy(actions)
    return 0 if failure else pid[0]


class Process(Struct):
    pid: int  # Zero when there is none.
    outgoing: int
    incoming: int
    is_dismissed: bool  # The VM is ending.

    def start(self, reply: Words) -> bool:
        there, back = local_array(i32, 2), local_array(i32, 2)
        if self.is_dismissed or libc.pipe2(there, libc.O_CLOEXEC) != 0:
            return False
        if libc.pipe2(back, libc.O_CLOEXEC) == 0:
            with scratch_scope(), blocked():
                self.pid = spawn(there[READ_END], back[WRITE_END])
            libc.close(back[WRITE_END])
        else:
            back[READ_END] = -1
        libc.close(there[READ_END])
        self.outgoing, self.incoming = there[WRITE_END], back[READ_END]
        handles.described_metadata = 0
        STARTS.add()
        if self.pid and self.receive(reply) == Message.READY:
            return True
        self.stop()
        return False

    def stop(self) -> None:
        pid = self.pid
        self.pid = 0
        libc.close(self.outgoing)
        libc.close(self.incoming)
        if pid:
            libc.kill(pid, libc.SIGKILL)
            with blocked():
                waitpid(pid, Ptr[i32].null(), 0)

    def exchange(self, message: Words, reply: Words) -> int:
        """Send what `begin` started. Give the reply's type, or 0 if the process has gone."""
        message[1] = len(message) - MESSAGE_HEADER_WORDS
        with blocked():
            is_sent = transfer(self.outgoing, message.address(0), len(message) * WORD_SIZE, True)
        return self.receive(reply) if is_sent else 0

    def receive(self, reply: Words) -> int:
        reply.clear()
        with blocked():
            if not transfer(self.incoming, reply.grow(MESSAGE_HEADER_WORDS), MESSAGE_HEADER_WORDS * WORD_SIZE, False):
                return 0
            kind, length = reply[0], reply[1]
            reply.clear()
            is_whole = 0 <= length <= LONGEST_MESSAGE and transfer(
                self.incoming, reply.grow(length), length * WORD_SIZE, False
            )
            return kind if is_whole else 0


process = static(Process)


def begin(message: Words, kind: Message) -> None:
    message.clear()
    message.append(kind)
    message.append(0)


@at_exit
def dismiss_compiler() -> None:
    process.is_dismissed = True
    pid = process.pid
    if pid:
        libc.kill(pid, libc.SIGKILL)
