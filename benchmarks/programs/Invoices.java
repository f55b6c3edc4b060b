import java.math.*;
import java.time.*;
import java.util.*;

/** Business code: decimals, dates, enums and optionals. */
public class Invoices {
    enum Region { NORTH, EAST, SOUTH, WEST }
    record Invoice(LocalDate due, Region region, BigDecimal net, Optional<BigDecimal> discount) {}

    static final BigDecimal TAX = new BigDecimal("1.19");

    public static void main(String[] args) {
        Bench.run(() -> {
            var totals = new EnumMap<Region, TreeMap<YearMonth, BigDecimal>>(Region.class);
            for (int i = 0; i < 200_000; i++) {
                var invoice = new Invoice(LocalDate.of(2020, 1, 1).plusDays(i % 1500).plusMonths(1), Region.values()[i % 4],
                    BigDecimal.valueOf(i * 37L % 100_000, 2), i % 5 == 0 ? Optional.of(BigDecimal.valueOf(i % 300, 2)) : Optional.empty());
                if (invoice.due().getDayOfWeek() == DayOfWeek.SUNDAY) continue;
                BigDecimal gross = invoice.discount().map(invoice.net()::subtract).orElse(invoice.net()).multiply(TAX).setScale(2, RoundingMode.HALF_EVEN);
                totals.computeIfAbsent(invoice.region(), region -> new TreeMap<>()).merge(YearMonth.from(invoice.due()), gross, BigDecimal::add);
            }
            return totals.toString().hashCode();
        });
    }
}
