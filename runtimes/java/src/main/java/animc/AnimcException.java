package animc;

import java.io.IOException;

/** Says that bytes are not a whole, valid {@code .animc} file of a version that this library reads. */
public final class AnimcException extends IOException {
    private static final long serialVersionUID = 1L;

    AnimcException(String message) {
        super(message);
    }

    static AnimcException damaged(String fault) {
        return new AnimcException("the .animc file is damaged: " + fault + "; convert its source again");
    }

    static AnimcException tooNew(String feature) {
        return new AnimcException(feature + ", which this library does not know; use a newer animc.jar");
    }

    static void require(boolean holds, String fault) throws AnimcException {
        if (!holds) {
            throw damaged(fault);
        }
    }
}
