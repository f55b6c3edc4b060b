"""The flags that steer compilation."""

from samovar.lowlevel import scratch_scope
from samovar.vm.classfile.members import Method
from samovar.vm.launch.flags import flag

PRINT_COMPILATION = flag("PrintCompilation", False, "Print a line for each compilation, and why one failed.")
USE_COMPILER_PROCESS = flag("UseCompilerProcess", True, "Off, only saved code is installed.")
COMPILE_ONLY = flag(
    "CompileOnly", "", "Compile only methods whose `a.B.name` contains one of these, with commas between."
)
EXCLUDED_METHODS = flag("CompileExclude", "", "Neither compile nor inline these methods, given as for CompileOnly.")
DUMP_METHODS = flag("CompileDump", "", "Write each stage of compiling these methods to standard error.")
DUMP_FOLDER = flag("CompileDumpDirectory", "", "Make CompileDump write JSON to this folder, for all targets.")
COMPILE_THOROUGHLY = flag("CompileThoroughly", False, "Give every compilation the larger budget of a second one.")
MERGE_STORES = flag("MergeStores", True, "Merge neighbouring stores, loads and range checks.")
LAST_COMPILATION = flag("CIStop", 0, "Compile nothing after this many compilations, to find one that is wrong.")


def is_listed(method: Method, patterns: str) -> bool:
    if not patterns:
        return False
    with scratch_scope():
        name = f"{method.holder}.{method.name.text}"
        return any(pattern in name for pattern in patterns.split(","))


def is_excluded(method: Method) -> bool:
    """Object's constructor does more than its bytecode says."""
    return method.is_object_constructor or is_listed(method, EXCLUDED_METHODS.value)


def is_compilable(method: Method) -> bool:
    is_allowed = method.replacement is None and not is_excluded(method)
    return is_allowed and (not COMPILE_ONLY.value or is_listed(method, COMPILE_ONLY.value))
