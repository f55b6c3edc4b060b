// flags: -XX:-CompactStrings --add-opens=java.base/java.lang=ALL-UNNAMED
/** Without compact strings, those that the VM makes must be wide too, or they would equal no other. */
public class WideStrings {
    public static void main(String[] args) throws Exception {
        var value = String.class.getDeclaredField("value");
        value.setAccessible(true);
        String built = new StringBuilder("Wide").append("Strings").toString();
        for (String text : new String[] {"WideStrings", built, WideStrings.class.getName(), Object.class.getModule().getName()}) {
            System.out.println(text + " " + ((byte[]) value.get(text)).length + " " + (text.intern() == built.intern()));
        }
    }
}
