"""Shell commands that a flag asks for when something goes wrong."""

from __future__ import annotations

from samovar.lowlevel import extern, i32, libc
from samovar.vm.launch.flags import TextFlag
from samovar.vm.launch.logs import write_notice


@extern
def system(command: str) -> i32: ...  # type: ignore[empty-body]


def run_hook(hook: TextFlag) -> None:
    if hook.value:
        command = hook.value.replace("%p", f"{libc.getpid()}")
        write_notice(f'# -XX:{hook.name}="{hook.value}"\n#   Executing /bin/sh -c "{command}"...\n')
        system(command)
