"""Every JVM_ function that a library of JDK 25 imports must exist for the library to load.

Those that no module implements are exported from here, and end the process with their name if they are ever called.
"""

from __future__ import annotations

import importlib
import pkgutil

import samovar.vm
from samovar.lowlevel import build_time, export, panic
from samovar.lowlevel.markers import entry_points, traits_of

IMPORTED_BY_THE_JDK = [
    f"JVM_{name}"
    for name in """
    AOTEndRecording ActiveProcessorCount AddModuleExports AddModuleExportsToAll AddModuleExportsToAllUnnamed
    AddReadsModule AreNestMates ArrayCopy AssertionStatusDirectives BeforeHalt CallStackWalk ConstantPoolGetClassAt
    ConstantPoolGetClassAtIfLoaded ConstantPoolGetClassRefIndexAt ConstantPoolGetDoubleAt ConstantPoolGetFieldAt
    ConstantPoolGetFieldAtIfLoaded ConstantPoolGetFloatAt ConstantPoolGetIntAt ConstantPoolGetLongAt
    ConstantPoolGetMemberRefInfoAt ConstantPoolGetMethodAt ConstantPoolGetMethodAtIfLoaded
    ConstantPoolGetNameAndTypeRefIndexAt ConstantPoolGetNameAndTypeRefInfoAt ConstantPoolGetSize ConstantPoolGetStringAt
    ConstantPoolGetTagAt ConstantPoolGetUTF8At CreateThreadSnapshot CurrentCarrierThread CurrentThread CurrentTimeMillis
    DefineArchivedModules DefineClassWithSource DefineModule DesiredAssertionStatus DumpClassListToFile
    DumpDynamicArchive DumpThreads EnsureMaterializedForStackWalk_func ExpandStackFrameInfo FillInStackTrace
    FindClassFromBootLoader FindClassFromCaller FindClassFromClass FindLibraryEntry FindLoadedClass FindPrimitiveClass
    FindScopedValueBindings FindSignal FreeMemory GC GetAllThreads GetAndClearReferencePendingList GetArrayElement
    GetArrayLength GetCDSConfigStatus GetCPClassNameUTF GetCPFieldClassNameUTF GetCPFieldModifiers
    GetCPFieldSignatureUTF GetCPMethodClassNameUTF GetCPMethodModifiers GetCPMethodNameUTF GetCPMethodSignatureUTF
    GetCallerClass GetClassAccessFlags GetClassAnnotations GetClassCPEntriesCount GetClassCPTypes GetClassConstantPool
    GetClassDeclaredConstructors GetClassDeclaredFields GetClassDeclaredMethods GetClassFieldsCount GetClassFileVersion
    GetClassInterfaces GetClassMethodsCount GetClassNameUTF GetClassSignature GetClassTypeAnnotations GetDeclaredClasses
    GetDeclaringClass GetEnclosingMethodInfo GetExtendedNPEMessage GetFieldIxModifiers GetFieldTypeAnnotations
    GetManagement GetMethodIxArgsSize GetMethodIxByteCode GetMethodIxByteCodeLength GetMethodIxExceptionIndexes
    GetMethodIxExceptionTableEntry GetMethodIxExceptionTableLength GetMethodIxExceptionsCount GetMethodIxLocalsCount
    GetMethodIxMaxStack GetMethodIxModifiers GetMethodIxNameUTF GetMethodIxSignatureUTF GetMethodParameters
    GetMethodTypeAnnotations GetNanoTimeAdjustment GetNestHost GetNestMembers GetNextThreadIdOffset
    GetPermittedSubclasses GetPrimitiveArrayElement GetProperties GetRandomSeedForDumping GetRecordComponents
    GetSimpleBinaryName GetStackTrace GetSystemPackage GetSystemPackages GetTemporaryDirectory GetVmArguments Halt
    HasReferencePendingList HoldsLock IHashCode InitAgentProperties InitClassName InitStackTraceElement
    InitStackTraceElementArray InitializeFromArchive InternString Interrupt InvokeMethod IsConstructorIx IsContainerized
    IsContinuationsSupported IsFinalizationEnabled IsForeignLinkerSupported IsHiddenClass IsInterface IsPreviewEnabled
    IsRecord IsSameClassPackage IsStaticallyLinked IsSupportedJNIVersion IsUseContainerSupport IsVMGeneratedMethodIx
    LatestUserDefinedLoader LoadLibrary LoadZipLibrary LogLambdaFormInvoker LookupDefineClass
    LookupLambdaProxyClassFromArchive MaxMemory MaxObjectInspectionAge MoreStackWalk NanoTime NativePath
    NeedsClassInitBarrierForCDS NewArray NewInstanceFromConstructor NewMultiArray PhantomReferenceRefersTo
    PrintWarningAtDynamicAgentLoad RaiseSignal RawMonitorCreate RawMonitorDestroy RawMonitorEnter RawMonitorExit
    ReferenceClear ReferenceGet ReferenceRefersTo RegisterContinuationMethods RegisterLambdaProxyClassForArchiving
    RegisterSignal ReleaseUTF ReportFinalizationComplete ScopedValueCache SetArrayElement SetBootLoaderUnnamedModule
    SetCurrentThread SetNativeThreadName SetPrimitiveArrayElement SetScopedValueCache SetStackWalkContinuation
    SetThreadPriority SleepNanos StartThread TakeVirtualThreadListToUnblock TotalMemory UnloadLibrary
    VirtualThreadDisableSuspend VirtualThreadEnd VirtualThreadMount VirtualThreadPinnedEvent VirtualThreadStart
    VirtualThreadUnmount WaitForReferencePendingList Yield
    """.split()
]


@build_time
def unimplemented() -> list[str]:
    for module in pkgutil.walk_packages(samovar.vm.__path__, "samovar.vm."):
        importlib.import_module(module.name)
    exported = {traits_of(function).export for function in entry_points}
    return [name for name in IMPORTED_BY_THE_JDK if name not in exported]


@build_time
def export_failure(name: str) -> None:
    message = f"{name} is not implemented"

    def fail() -> None:
        panic(message)

    fail.__name__ = fail.__qualname__ = name
    export(fail)


UNIMPLEMENTED = unimplemented()
for _name in UNIMPLEMENTED:
    export_failure(_name)
