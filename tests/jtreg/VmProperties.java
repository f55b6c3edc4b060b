import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * What a test's {@code @requires} may ask about the VM. OpenJDK's own probe asks HotSpot's WhiteBox. This one gives the
 * same answers on every VM, so that samovar and HotSpot are given the same tests.
 */
public class VmProperties implements Callable<Map<String, String>> {
    static final String PRESENT =
            "vm.continuations vm.flagless vm.compiler1.enabled vm.compiler2.enabled vm.gc.G1 vm.jvmti";

    @Override
    public Map<String, String> call() {
        var answers = new HashMap<String, String>();
        for (String name : System.getProperty("asked").split(",")) answers.put(name, System.getProperty(name, "false"));
        for (String name : PRESENT.split(" ")) answers.put(name, "true");
        answers.put("vm.bits", System.getProperty("sun.arch.data.model"));
        answers.put("vm.simpleArch", System.getProperty("os.arch").replace("amd64", "x64"));
        answers.put("vm.flavor", "server");
        answers.put("vm.opt.final.EliminateAllocations", "true");
        answers.put("vm.cpu.features", "");
        answers.put("vm.pageSize", "4096");
        answers.put("jdk.foreign.linker", "UNKNOWN");
        return answers;
    }
}
