import java.util.*;

/** A trie and a spelling corrector: substrings, concatenation and sets of strings. */
public class Spelling {
    static final class Trie {
        final Map<Character, Trie> children = new HashMap<>();
        int count;

        void add(String word) {
            Trie node = this;
            for (char letter : word.toCharArray()) node = node.children.computeIfAbsent(letter, key -> new Trie());
            node.count++;
        }

        int count(String word) {
            Trie node = this;
            for (int i = 0; i < word.length() && node != null; i++) node = node.children.get(word.charAt(i));
            return node == null ? 0 : node.count;
        }
    }

    static Set<String> edits(String word) {
        var edits = new HashSet<String>();
        for (int i = 0; i < word.length(); i++) {
            edits.add(word.substring(0, i) + word.substring(i + 1));
            for (char letter = 'a'; letter <= 'z'; letter++) edits.add(word.substring(0, i) + letter + word.substring(i + 1));
        }
        return edits;
    }

    public static void main(String[] args) {
        List<String> words = new Random(9).ints(30_000, 0, 40_000_000).mapToObj(n -> Integer.toString(n, 36)).toList();
        Bench.run(() -> {
            var trie = new Trie();
            words.forEach(trie::add);
            long sum = 0;
            for (String word : words.subList(0, 3_000)) for (String edit : edits(word)) sum += trie.count(edit);
            return sum;
        });
    }
}
