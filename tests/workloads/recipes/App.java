/** The program of the manual's recipe for Java: main calls render, which calls checksum. */
public class App {
    static int checksum(int count) {
        int total = 0;
        for (int i = 0; i < count; i++)
            total = (total * 31 + i) % 65521;
        return total;
    }

    static int render() {
        return checksum(100000) + 1;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 1000; i++)
            sum += render();
        System.exit(sum > 0 ? 0 : 1);
    }
}
