import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Counts words in a pool of threads. The JVM compiles, collects garbage, and handles SIGSEGV. */
public class Words {
    static long count(int seed) {
        Random random = new Random(seed);
        Map<String, Integer> counts = new HashMap<>();
        long absent = 0;
        for (int i = 0; i < 200000; i++) {
            counts.merge(Integer.toString(random.nextInt(50000), 36), 1, Integer::sum);
        }
        for (int i = 0; i < 50000; i += 10) {
            try {
                absent -= counts.get(Integer.toString(i, 36)) & 1;
            } catch (NullPointerException missing) {
                absent += 1000;
            }
        }
        return absent + counts.keySet().stream().sorted().limit(100).mapToLong(counts::get).sum();
    }

    public static void main(String[] arguments) throws Exception {
        List<Callable<Long>> tasks = new ArrayList<>();
        for (int task = 0; task < 10 * Integer.parseInt(arguments[0]); task++) {
            int seed = task;
            tasks.add(() -> count(seed));
        }
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (Future<Long> result : pool.invokeAll(tasks)) {
            System.out.println(result.get());
        }
        pool.shutdown();
    }
}
