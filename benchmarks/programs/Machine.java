/** A bytecode interpreter: one loop around a switch, running a Collatz search. */
public class Machine {
    enum Op { PUSH, LOAD, STORE, ADD, MULTIPLY, HALVE, ODD, LESS, JUMP, JUMP_IF, HALT }
    record Step(Op op, int operand) {}

    static final String PROGRAM = """
        PUSH 1, STORE 0, LOAD 0, STORE 1, LOAD 1, PUSH 2, LESS 0, JUMP_IF 26, LOAD 2, PUSH 1, ADD 0, STORE 2, LOAD 1, \
        ODD 0, JUMP_IF 19, LOAD 1, HALVE 0, STORE 1, JUMP 4, LOAD 1, PUSH 3, MULTIPLY 0, PUSH 1, ADD 0, STORE 1, JUMP 4, \
        LOAD 0, PUSH 1, ADD 0, STORE 0, LOAD 0, PUSH 10000, LESS 0, JUMP_IF 2, HALT 0""";

    static long run(Step[] steps) {
        long[] stack = new long[8], variables = new long[3];
        for (int at = 0, top = -1; ; ) {
            Step step = steps[at++];
            switch (step.op()) {
                case PUSH -> stack[++top] = step.operand();
                case LOAD -> stack[++top] = variables[step.operand()];
                case STORE -> variables[step.operand()] = stack[top--];
                case ADD -> stack[--top] += stack[top + 1];
                case MULTIPLY -> stack[--top] *= stack[top + 1];
                case HALVE -> stack[top] /= 2;
                case ODD -> stack[top] &= 1;
                case LESS -> stack[--top] = stack[top] < stack[top + 1] ? 1 : 0;
                case JUMP -> at = step.operand();
                case JUMP_IF -> at = stack[top--] != 0 ? step.operand() : at;
                case HALT -> { return variables[2]; }
            }
        }
    }

    public static void main(String[] args) {
        Step[] steps = java.util.Arrays.stream(PROGRAM.split(", ")).map(line -> line.split(" "))
            .map(words -> new Step(Op.valueOf(words[0]), Integer.parseInt(words[1]))).toArray(Step[]::new);
        Bench.run(() -> run(steps));
    }
}
