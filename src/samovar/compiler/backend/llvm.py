"""The compiler's use of LLVM: its options, its two pipelines, and code generation."""

import os

import llvmlite.binding as llvm

from samovar.targets.description import Machine

OPTIONS = (
    # A statepoint's values stay wherever the register allocator has them, rather than being copied to slots of its own.
    "-use-registers-for-deopt-values",
    "-max-registers-for-gc-values=1000",
    "-restrict-statepoint-remat",  # Recomputing its values just before it could need more registers than there are.
    "-enable-patchpoint-liveness=false",  # It is not needed, and aborts near floating point.
    "-large-interval-freq-threshold=32",  # Coalescing is quadratic in a method with hundreds of slow paths.
    # Weights come from a profile. Keep a branch that is mostly one way, and keep each guard a branch of its own.
    "-predictable-branch-threshold=85",
    "-simplifycfg-branch-fold-threshold=0",
    # These passes take a sixth of code generation's time, and an out-of-order CPU gains little from them.
    "-enable-misched=false",
    "-disable-post-ra",
    "-disable-postra-machine-licm",
    "-disable-postra-machine-sink",
    "-disable-early-taildup",
    "-disable-partial-libcall-inlining",
    "-disable-mergeicmps",
    "-disable-constant-hoisting",
    "-disable-replace-with-vec-lib",
)


class Llvm:
    def __init__(self, machine: Machine, for_host: bool) -> None:
        """With `for_host`, use all that this CPU has, if it is of the target's kind."""
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        cpu, features = machine.cpu, machine.features
        if for_host:
            assert machine.code_generation is not None
            for option in OPTIONS + machine.code_generation.llvm_options:
                llvm.set_option("samovar", option)
            if os.uname().machine == machine.name:
                cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
                features += "".join(f",-{feature}" for feature in machine.code_generation.unusable_features)
        self.features = frozenset(feature[1:] for feature in features.split(",") if feature.startswith("+"))
        target = llvm.Target.from_triple(machine.triple)
        self._machine = target.create_target_machine(cpu, features, opt=2, reloc="pic", codemodel=machine.code_model)
        self._preamble = f'target triple = "{machine.triple}"\ntarget datalayout = "{self._machine.target_data}"\n'

    def simplified(self, text: str) -> str:
        """Optimize a whole module, but leave its loops for whoever knows the CPU."""
        tuning = llvm.create_pipeline_tuning_options(2)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = tuning.loop_interleaving = False
        builder = llvm.create_pass_builder(self._machine, tuning)
        module = llvm.parse_assembly(text)
        builder.getModulePassManager().run(module, builder)
        return str(module)

    def optimized(self, text: str, is_thorough: bool) -> llvm.ModuleRef:
        """The graph's passes have done most of what pays outside loops, so there a little cleaning is enough."""
        module = llvm.parse_assembly(self._preamble + text, llvm.create_context())
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(2)
        tuning.loop_vectorization = tuning.slp_vectorization = True
        builder = llvm.create_pass_builder(self._machine, tuning)
        if is_thorough:
            passes = builder.getModulePassManager()
        else:
            passes = llvm.create_new_module_pass_manager()
            passes.add_instruction_combine_pass()
            passes.add_simplify_cfg_pass()
        passes.run(module, builder)
        return module

    def object_file(self, module: llvm.ModuleRef) -> bytes:
        return bytes(self._machine.emit_object(module))
