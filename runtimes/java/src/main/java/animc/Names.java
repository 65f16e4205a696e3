package animc;

import java.util.List;
import java.util.NoSuchElementException;

final class Names {
    private Names() {}

    /** The index of the first of {@code names} that is {@code name}. */
    static int find(List<String> names, String name, String kind) {
        int index = names.indexOf(name);
        if (index < 0) {
            throw new NoSuchElementException("there is no " + kind + " \"" + name + "\" among " + names);
        }
        return index;
    }
}
