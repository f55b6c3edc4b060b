"""The classes and fields of the JDK that several parts of the VM use."""

from samovar.vm.linking.known import KnownClass

OBJECT = KnownClass("java/lang/Object")
CLASS = KnownClass("java/lang/Class")
STRING = KnownClass("java/lang/String")
REFERENCE = KnownClass("java/lang/ref/Reference")

CLASS_LOADER = KnownClass("java/lang/ClassLoader")
SYSTEM_LOADER = CLASS_LOADER.field("scl", "Ljava/lang/ClassLoader;")

THROWABLE = KnownClass("java/lang/Throwable")
DETAIL_MESSAGE = THROWABLE.field("detailMessage", "Ljava/lang/String;")
CAUSE = THROWABLE.field("cause", "Ljava/lang/Throwable;")
