package animc;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;

/** The container of docs/internals/animc-format.md: sections by their tags, with every checksum checked. */
final class Sections {
    private static final byte[] MAGIC = {(byte) 0x89, 'A', 'N', 'I', 'M', 'C', '\r', '\n'};
    private static final int VERSION = 1;
    /** A tag and a length. */
    private static final int HEAD = 8;

    private final Map<String, ByteBuffer> contents = new HashMap<>();

    Sections(ByteBuffer file) throws AnimcException {
        Wire wire = new Wire(file);
        for (byte expected : MAGIC) {
            if ((byte) wire.u8() != expected) {
                throw new AnimcException("this is no .animc file; make one with `animc convert`");
            }
        }
        int version = wire.u8();
        if (version != VERSION) {
            throw AnimcException.tooNew("the file has version " + version);
        }
        for (int left = wire.u8(); left > 0; left--) {
            int start = file.limit() - wire.remaining();
            String tag = StandardCharsets.ISO_8859_1.decode(wire.take(4)).toString();
            ByteBuffer content = wire.take(wire.u32());
            CRC32 checksum = new CRC32();
            checksum.update(file.slice(start, HEAD + content.limit()));
            AnimcException.require(checksum.getValue() == wire.u32(), "a checksum is wrong");
            AnimcException.require(contents.put(tag, content) == null, "a section comes twice");
        }
        wire.end();
    }

    boolean has(String tag) {
        return contents.containsKey(tag);
    }

    Wire required(String tag) throws AnimcException {
        AnimcException.require(has(tag), "the section " + tag + " is missing");
        return new Wire(contents.get(tag));
    }
}
