"""HotSpot's -XX flags that samovar does not declare, sorted by what it does when it is given one.

Launch scripts carry many of them. A name that ends in `*` stands for every name that starts with the rest.
"""

from __future__ import annotations

# They tune machinery that samovar does not have, and no correct program can tell that they were ignored.
TUNING = tuple(
    """
    AllocatePrefetch* AllowParallelDefineClass AlwaysActAsServerClassMachine AlwaysPreTouch AOTCache AOTClassLinking
    AOTConfiguration AOTMode AutoCreateSharedArchive C1* C2* CICompilerCount CICompilerCountPerCPU ClassUnloading
    ClassUnloadingWithConcurrentMark CodeCache* CompileCommandFile CompileThresholdScaling
    CompilerDirectivesFile CompilerThreadStackSize CompressedClassSpaceSize ContendedPaddingWidth CreateCoredumpOnCrash
    DebugNonSafepoints DisplayVMOutputToStdout DoEscapeAnalysis DontCompileHugeMethods Eliminate*
    ErrorFile ExplicitGCInvokesConcurrent FlightRecorderOptions FreqInlineSize G1*
    GCHeapFreeLimit GCPauseIntervalMillis GCTimeLimit GCTimeRatio GuaranteedSafepointInterval HeapDumpPath
    InitialCodeCacheSize InitialRAMPercentage InitialTenuringThreshold Inline InlineSmallCode LargePageSizeInBytes
    LockingMode Loop*
    MaxHeapFreeRatio MaxInline* MaxMetaspace* MaxNodeLimit MaxRecursiveInlineLevel MaxTenuringThreshold MaxTrivialSize
    MetaspaceSize MinHeapFreeRatio MinHeapSize MinMetaspace* MinRAMPercentage NeverActAsServerClassMachine
    NewRatio NodeLimitFudgeFactor NonNMethodCodeHeapSize NonProfiledCodeHeapSize ObjectAlignmentInBytes
    OmitStackTraceInFastThrow OptimizeStringConcat ParallelRefProcEnabled PerfDisableSharedMem PretenureSizeThreshold
    ProfiledCodeHeapSize ResizePLAB ResizeTLAB RestrictContended SegmentedCodeCache
    SharedArchiveFile Shenandoah* ShrinkHeapInSteps SoftMaxHeapSize StackShadowPages StringDeduplication*
    StringTableSize SurvivorRatio TargetSurvivorRatio ThreadPriorityPolicy Tier3* Tier4* TieredCompilation TLAB*
    TrimNativeHeapInterval TypeProfile* UnlockDiagnosticVMOptions UnlockExperimentalVMOptions UseAdaptiveSizePolicy
    UseAES* UseAVX UseCodeCacheFlushing UseCompactObjectHeaders UseCompressedClassPointers UseCompressedOops
    UseCondCardMark UseCountedLoopSafepoints UseDynamicNumberOf* UseFMA UseG1GC UseGCOverheadLimit UseLargePages
    UseLoopPredicate UseNUMA UseOnStackReplacement UseParallelGC UsePerfData UseSerialGC UseSHA* UseShenandoahGC UseSSE
    UseStringDeduplication UseSuperWord UseSVE UseThreadPriorities UseTLAB UseTransparentHugePages UseZGC
    VMThreadStackSize ZAllocationSpikeTolerance ZCollectionInterval ZGenerational ZUncommit*
    """.split()
)

# They ask for a report that samovar does not write. The program runs, after a warning.
REPORTS = tuple(
    """
    ArchiveClassesAtExit CITime DumpLoadedClassList HeapDumpAfterFullGC HeapDumpBeforeFullGC HeapDumpOnOutOfMemoryError
    LogCompilation LogFile LogVMOutput NativeMemoryTracking PreserveFramePointer PrintClassHistogram PrintCodeCache
    PrintCommandLineFlags PrintConcurrentLocks PrintGCDetails PrintInlining PrintIntrinsics PrintNMTStatistics
    PrintStringTableStatistics PrintVMOptions
    """.split()
)

# They ask for behaviour that a program may depend on, so the VM does not start without it.
UNSUPPORTED = tuple(
    """
    AOTCacheOutput EnableJVMCI FlightRecorder StartFlightRecording UseEpsilonGC
    UseGraalJIT UseJVMCICompiler WhiteBoxAPI
    """.split()
)


def matches(name: str, pattern: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern
