// javac: --add-modules jdk.incubator.vector
// flags: --add-modules jdk.incubator.vector
import java.util.stream.IntStream;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/** The vector API gives the same sums at any width. */
public class Vectors {
    public static void main(String[] args) {
        int[] numbers = IntStream.range(0, 4096).toArray();
        for (var species : java.util.List.of(IntVector.SPECIES_PREFERRED, IntVector.SPECIES_256)) {
            int sum = 0;
            for (int i = 0; i < numbers.length; i += species.length()) {
                var lanes = IntVector.fromArray(species, numbers, i);
                sum += lanes.mul(lanes).reduceLanes(VectorOperators.ADD);
            }
            System.out.println(sum);
        }
    }
}
