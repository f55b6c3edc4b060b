"""jdk.internal.vm.Continuation, on which virtual threads run: moving frames to the heap and back."""
