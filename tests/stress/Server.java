import jakarta.servlet.http.*;
import java.io.*;
import java.util.*;
import java.util.stream.*;
import org.apache.catalina.*;
import org.apache.catalina.startup.Tomcat;

/** A Tomcat on loopback that prints its port, and ends with its standard input. It can redeploy an application. */
public class Server {
    /** Answers with a request's words, sorted, and with the count of its session's visits. */
    public static class Sorter extends HttpServlet {
        protected void service(HttpServletRequest in, HttpServletResponse out) throws IOException {
            String text = in.getMethod().equals("POST") ? in.getReader().readLine() : in.getParameter("words");
            if (text == null) {
                out.sendError(400);
                return;
            }
            HttpSession session = in.getSession();
            int visits = session.getAttribute("visits") instanceof Integer before ? before + 1 : 1;
            session.setAttribute("visits", visits);
            session.setMaxInactiveInterval(20);
            out.setContentType("text/plain");
            out.getWriter().printf("%d %s", visits, Arrays.stream(text.split("-")).sorted().collect(Collectors.joining(" ")));
        }
    }

    static Context deploy(Tomcat server, String path) throws Exception {
        byte[] file = Server.class.getResourceAsStream("Server$Sorter.class").readAllBytes();
        var loader = new ClassLoader(Server.class.getClassLoader()) {
            Class<?> sorter = defineClass(null, file, 0, file.length);
        };
        Context context = server.addContext(path, null);
        Tomcat.addServlet(context, "sorter", (HttpServlet) loader.sorter.getConstructor().newInstance());
        context.addServletMappingDecoded("/", "sorter");
        return context;
    }

    public static void main(String[] args) throws Exception {
        java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.SEVERE);
        var server = new Tomcat();
        server.setPort(0);
        Map.of("address", "127.0.0.1", "useVirtualThreads", "true", "compression", "on").forEach(server.getConnector()::setProperty);
        deploy(server, "/lasting");
        Context passing = deploy(server, "/passing");
        server.start();
        System.out.println(server.getConnector().getLocalPort());
        for (var orders = new Scanner(System.in); orders.hasNextLine(); orders.nextLine()) {
            server.getHost().removeChild(passing);
            passing = deploy(server, "/passing");
            System.out.println("redeployed");
        }
        server.stop();
        server.destroy();
    }
}
