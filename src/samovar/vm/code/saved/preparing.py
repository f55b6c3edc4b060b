"""Making facts true ahead of the program, so that saved code need not wait for its rarest path to run.

The specification lets a VM load, link and resolve whenever it likes. What is done here runs none of the program's own
code: only the JDK's loaders are called, only the JDK's bootstrap methods, and no static initializer but the JDK's.
Each function raises Thrown if it fails, and the program will meet the same failure if it ever gets there.
"""

from __future__ import annotations

from samovar.spec.opcodes import Op
from samovar.vm.agents.events import agents
from samovar.vm.classfile.bytecode import next_bci, pool_operand
from samovar.vm.classfile.constants import Tag
from samovar.vm.classfile.descriptors import parameters, result_of
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import intern
from samovar.vm.code.saved.entries import Step
from samovar.vm.code.saved.meddling import permission
from samovar.vm.linking.call_sites import link_call_site
from samovar.vm.linking.classes import Class, Loader, boot_loader
from samovar.vm.linking.common import CLASS_LOADER, SYSTEM_LOADER
from samovar.vm.linking.constants import resolve_constant
from samovar.vm.linking.initialization import initialize, link_class, runs_no_initializer
from samovar.vm.linking.loaders import loader_of
from samovar.vm.linking.loading import class_for_descriptor, load_class
from samovar.vm.linking.resolution import resolve_class, resolve_field

LAMBDA_FACTORY = "java/lang/invoke/LambdaMetafactory"
HARMLESS_FACTORIES = (
    "java/lang/invoke/StringConcatFactory",
    "java/lang/runtime/ObjectMethods",
    "java/lang/runtime/SwitchBootstraps",
)


def is_jdk_loader(loader: Loader) -> bool:
    return loader.is_boot or loader.is_builtin


def may_load(loader: Loader) -> bool:
    """An agent would see the class, and its transformers are the program's own code."""
    return agents.first is None and (loader.is_boot or (loader.is_builtin and permission.may_load))


def prepare_found(step: Step, near: Loader | None) -> Class | None:
    """Give the class, or a lambda's host. Library code meets classes that only the application's loader can see."""
    loader = boot_loader if step.second else loader_of(SYSTEM_LOADER.get(CLASS_LOADER.get().mirror))
    if not may_load(loader) or not (step.second or near is None or is_jdk_loader(near)):
        return None
    is_lambda = step.first != 0
    klass = load_class(intern(step.name.rpartition("$$")[0] if is_lambda else step.name), loader)
    if is_lambda:
        prepare_lambda(klass, step.first)
    return klass


def prepare_class(holder: Class, index: int) -> bool:
    """Load before resolving, which would record a failure."""
    if not may_load(holder.loader):
        return False
    load_class(holder.pool.class_name_at(index), holder.loader)
    resolve_class(holder.pool, index)
    return True


def prepare_type(holder: Class, descriptor: str) -> None:
    if may_load(holder.loader):
        class_for_descriptor(descriptor, holder.loader)


def prepare_argument_type(method: Method, wanted: int) -> None:
    descriptor = result_of(method.descriptor)
    for position, parameter in enumerate(parameters(method.descriptor.text)):
        if position == wanted:
            descriptor = parameter
    prepare_type(method.holder, descriptor)


def prepare_field(caller: Method, index: int, opcode: int) -> None:
    if prepare_class(caller.holder, caller.pool.member_class_index(index)):
        resolve_field(caller, index, opcode)


def prepare_constant(holder: Class, index: int) -> None:
    if holder.pool.tag_at(index) == Tag.CLASS:
        prepare_class(holder, index)
    elif holder.pool.tag_at(index) == Tag.STRING:
        resolve_constant(holder.pool, index)


def prepare_initialized(klass: Class) -> None:
    if may_load(klass.loader) and runs_no_initializer(klass):
        initialize(klass)


def prepare_linked(klass: Class) -> None:
    if may_load(klass.loader):
        link_class(klass)


def is_harmless_site(holder: Class, index: int) -> bool:
    pool = holder.pool
    bootstrap = pool.handle_member_index(pool.bootstrap_at(index).handle_index)
    factory = pool.class_name_at(pool.member_class_index(bootstrap)).text
    if factory != LAMBDA_FACTORY or pool.member_name_at(bootstrap).text != "metafactory":
        return factory in HARMLESS_FACTORIES
    interface = class_for_descriptor(result_of(pool.member_descriptor_at(index)), holder.loader)
    return runs_no_initializer(interface) and all(runs_no_initializer(other) for other in interface.all_interfaces)


def prepare_call(caller: Method, bci: int) -> None:
    holder, index = caller.holder, pool_operand(caller.code, bci)
    if not may_load(holder.loader):
        return
    if caller.code[bci] == Op.INVOKEDYNAMIC:
        if is_harmless_site(holder, index):
            link_class(holder)
            link_call_site(caller, bci)
    elif prepare_class(holder, holder.pool.member_class_index(index)):
        link_call_site(caller, bci)


def prepare_lambda(host: Class, birthplace: int) -> None:
    """The host may not be the class that it was, so the place may not be an instruction at all."""
    prepare_linked(host)
    if not host.is_linked:
        return
    instruction = host.file.content.start + birthplace
    for method in host.methods:
        if method.code and method.code <= instruction < method.code + method.code_length:
            bci = 0
            while method.code + bci < instruction:
                bci = next_bci(method.code, bci)
            if method.code + bci == instruction and instruction[0] == Op.INVOKEDYNAMIC:
                prepare_call(method, bci)
