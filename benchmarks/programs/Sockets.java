import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Socket I/O in small pieces: one thread plays both ends of a loopback connection, so no scheduler is timed. */
public class Sockets {
    public static void main(String[] args) throws IOException {
        var loopback = InetAddress.getLoopbackAddress();
        try (var listener = new ServerSocket(0, 1, loopback);
                var client = new Socket(loopback, listener.getLocalPort());
                var server = listener.accept()) {
            client.setTcpNoDelay(true);
            Bench.run(() -> {
                byte[] sent = new byte[256], received = new byte[256];
                long sum = 0;
                for (int i = 0; i < 10_000; i++) {
                    sent[0] = (byte) i;
                    client.getOutputStream().write(sent);
                    server.getInputStream().readNBytes(received, 0, received.length);
                    sum = 3 * sum + received[0];
                }
                return sum;
            });
        }
    }
}
