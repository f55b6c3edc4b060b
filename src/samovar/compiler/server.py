"""The compiler's process: it compiles what the VM asks for, one method at a time, until the pipe closes."""

import gc
import os
import sys
import traceback
from pathlib import Path

from samovar.compiler.backend.compile import Backend
from samovar.compiler.channel import Channel, pack_words, padded, unpack_words
from samovar.compiler.oracle import Oracle
from samovar.compiler.pipeline import build_graph
from samovar.compiler.settings import Settings, read_settings
from samovar.spec.questions import WORD_SIZE, Message, Mode
from samovar.targets.platforms import PLATFORMS

REQUEST_SIZE = 3 * WORD_SIZE
RECURSION_LIMIT = 5000  # Inlining recurses.


def dump(stage: str, text: str) -> None:
    print(f"=== {stage}\n{text}", file=sys.stderr, flush=True)


def compile_request(request: bytes, oracle: Oracle, backend: Backend, settings: Settings) -> bytes:
    handle, bci, mode = unpack_words(request[:REQUEST_SIZE])
    oracle.begin(request[REQUEST_SIZE:])
    portable, listener = bool(mode & Mode.PORTABLE), dump if mode & Mode.DUMP else None
    if listener and settings.dump_folder:
        from samovar.compiler.recording.recorder import record  # Its imports are slow.

        record(oracle.directory[handle], bci, oracle, backend, settings)
        listener = None
    graph = build_graph(oracle.directory[handle], bci, oracle, portable, settings, listener, bool(mode & Mode.THOROUGH))
    blob = backend.compile(graph, listener)
    facts = oracle.transcript(graph.names, portable)
    names = [entity.handle for entity in graph.names]
    return pack_words(len(names), len(facts) // WORD_SIZE, len(blob), graph.can_improve, *names) + facts + padded(blob)


def describe_failure(error: Exception) -> bytes:
    place = traceback.extract_tb(error.__traceback__)[-1]
    text = f"{type(error).__name__} in {Path(place.filename).name}:{place.lineno}: {error}".encode(errors="replace")
    return pack_words(len(text)) + padded(text)


def serve(channel: Channel, backend: Backend, settings: Settings) -> None:
    oracle = Oracle(channel.ask)
    channel.send(Message.READY)
    while True:
        request = channel.receive()
        try:
            channel.send(Message.COMPILED, compile_request(request, oracle, backend, settings))
        except (EOFError, BrokenPipeError):
            raise
        except Exception as error:  # The method stays interpreted, and the VM reports why.
            if unpack_words(request[:REQUEST_SIZE])[-1] & Mode.DUMP:
                traceback.print_exc()
            channel.send(Message.FAILED, describe_failure(error))
        gc.collect()  # Frozen objects are not scanned, so this costs as much as the last graph.
        gc.freeze()


def main(arguments: list[str]) -> None:
    """The arguments are the library's folder, then `--print-assembly` and the settings, if any."""
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.freeze()
    channel = Channel(sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        backend = Backend(arguments[0], print_assembly="--print-assembly" in arguments)
        serve(channel, backend, read_settings(PLATFORMS[backend.machine.name], arguments))
    except (EOFError, BrokenPipeError):
        os._exit(0)
