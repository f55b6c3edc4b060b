"""Which classes have their assertions enabled by -ea, -da, -esa and -dsa."""

from __future__ import annotations

from samovar.lowlevel import List, Ref, local, u8
from samovar.spec.layout import Kind
from samovar.vm.heap.access import elements, store_element
from samovar.vm.heap.allocation import new_array, new_object
from samovar.vm.heap.strings import new_string
from samovar.vm.launch.options import AssertionRule, options
from samovar.vm.linking.arrays import array_class_of, primitive_array_class
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import STRING
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loaders import package_name_of
from samovar.vm.natives.entry import jvm_entry

DIRECTIVES = KnownClass("java/lang/AssertionStatusDirectives")
CLASSES = DIRECTIVES.field("classes", "[Ljava/lang/String;")
CLASS_ENABLED = DIRECTIVES.field("classEnabled", "[Z")
PACKAGES = DIRECTIVES.field("packages", "[Ljava/lang/String;")
PACKAGE_ENABLED = DIRECTIVES.field("packageEnabled", "[Z")
DEFAULT = DIRECTIVES.field("deflt", "Z")


def last_rule(name: str, is_package: bool) -> AssertionRule | None:
    for rule in reversed(options.assertion_rules):
        if rule.is_package == is_package and rule.name == name:
            return rule
    return None


@jvm_entry("JVM_DesiredAssertionStatus")
def desired_assertion_status(_unused: Ref, klass: Class) -> bool:
    """A rule for the class comes first, then that of the nearest enclosing package."""
    if not klass.has_file:
        return False
    package = klass.package.name.text
    rule = last_rule(klass.name.text, False)
    if rule is None:
        rule = last_rule(package, True)
    while rule is None and len(package := package_name_of(package)) > 0:
        rule = last_rule(package, True)
    if rule is not None:
        return rule.enabled
    return options.system_assertions if klass.loader.is_boot else options.user_assertions


@jvm_entry("JVM_AssertionStatusDirectives")
def assertion_directives(_unused: Ref) -> Ref:
    directives = new_object(DIRECTIVES.initialized())
    names, enabled = rule_arrays(False)
    CLASSES.set(directives, names)
    CLASS_ENABLED.set(directives, enabled)
    names, enabled = rule_arrays(True)
    PACKAGES.set(directives, names)
    PACKAGE_ENABLED.set(directives, enabled)
    DEFAULT.set(directives, options.user_assertions)
    return directives


def rule_arrays(for_packages: bool) -> tuple[Ref, Ref]:
    with local(List[AssertionRule]) as rules:
        for rule in options.assertion_rules:
            if rule.is_package == for_packages:
                rules.append(rule)
        names = new_array(array_class_of(STRING.get()), len(rules))
        enabled = new_array(primitive_array_class(Kind.BOOLEAN), len(rules))
        for position, rule in enumerate(rules):
            name = new_string(rule.name.replace("/", "."))
            store_element(names, position, name)
            elements(u8, enabled)[position] = 1 if rule.enabled else 0
        return names, enabled
