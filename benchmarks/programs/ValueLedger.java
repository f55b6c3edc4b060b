import java.util.HashMap;
import java.util.Map;
import samovar.*;

/** Adds up amounts of money in a HashMap, which holds its keys and values boxed. */
public class ValueLedger {
    @ValueClass
    record Account(int branch, int number) {}

    @ValueClass
    record Money(long cents, String currency) {
        Money plus(Money o) { return new Money(cents + o.cents, currency); }
    }

    public static void main(String[] args) {
        Bench.run(() -> {
            Map<Account, Money> balances = new HashMap<>();
            for (int i = 0; i < 1_000_000; i++)
                balances.merge(new Account(i % 7, i % 1009), new Money(i % 997, "EUR"), Money::plus);
            long sum = 0;
            for (var entry : balances.entrySet()) sum += entry.getKey().number() * entry.getValue().cents();
            return sum;
        });
    }
}
