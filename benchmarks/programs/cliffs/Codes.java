import java.nio.ByteBuffer;
import java.security.*;
import java.security.spec.*;
import java.util.*;
import java.util.zip.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** Checksums, encodings, digests and ciphers. Each round takes one long message, and as many bytes in short ones. */
public class Codes {
    static final byte[] DATA = new byte[1 << 16], OUTPUT = new byte[2 * DATA.length];
    static final int SHORT = 1000;

    interface Coder { long code(int length) throws Exception; }

    static void time(String name, Coder coder) {
        Bench.run(name, () -> {
            long sum = coder.code(DATA.length);
            for (int i = 0; i < DATA.length / SHORT; i++) sum += coder.code(SHORT);
            return sum;
        });
    }

    static void checksum(String name, Checksum checksum) {
        var direct = ByteBuffer.allocateDirect(DATA.length).put(DATA);
        time(name, length -> {
            checksum.reset();
            checksum.update(DATA, 0, length);
            checksum.update(direct.clear().limit(length));
            return checksum.getValue();
        });
    }

    /** Each message gets a nonce that differs from the last, as these ciphers demand. */
    static void cipher(String name, String algorithm, java.util.function.Function<byte[], AlgorithmParameterSpec> parameters) throws Exception {
        var key = new SecretKeySpec(DATA, 0, 32, algorithm.split("[/-]")[0]);
        Cipher sealing = Cipher.getInstance(algorithm), opening = Cipher.getInstance(algorithm);
        byte[] nonce = new byte[16], opened = new byte[OUTPUT.length];
        time(name, length -> {
            nonce[0]++;
            sealing.init(Cipher.ENCRYPT_MODE, key, parameters.apply(nonce));
            opening.init(Cipher.DECRYPT_MODE, key, parameters.apply(nonce));
            return opening.doFinal(OUTPUT, 0, sealing.doFinal(DATA, 0, length, OUTPUT), opened) + opened[length - 1];
        });
    }

    static void signature(String name, String keys, int bits, String algorithm) throws Exception {
        var generator = KeyPairGenerator.getInstance(keys);
        generator.initialize(bits);
        KeyPair pair = generator.generateKeyPair();
        var signature = Signature.getInstance(algorithm);
        Bench.run(name, () -> {
            signature.initSign(pair.getPrivate());
            signature.update(DATA, 0, SHORT);
            byte[] signed = signature.sign();
            signature.initVerify(pair.getPublic());
            signature.update(DATA, 0, SHORT);
            return signature.verify(signed) ? 1 : 0;
        });
    }

    public static void main(String[] args) throws Exception {
        new Random(1).nextBytes(DATA);
        checksum("CRC-32", new CRC32());
        checksum("CRC-32C", new CRC32C());
        checksum("Adler-32", new Adler32());
        byte[] longPlain = Arrays.copyOf(DATA, 50_000), shortPlain = Arrays.copyOf(DATA, SHORT);
        byte[] longCoded = Base64.getEncoder().encode(longPlain), shortCoded = Base64.getEncoder().encode(shortPlain);
        time("Base64 encoding", length -> Base64.getEncoder().encode(length == SHORT ? shortPlain : longPlain, OUTPUT) + OUTPUT[99]);
        time("Base64 decoding", length -> Base64.getDecoder().decode(length == SHORT ? shortCoded : longCoded, OUTPUT) + OUTPUT[99]);
        for (String name : List.of("MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256")) {
            var digest = MessageDigest.getInstance(name);
            time(name, length -> {
                digest.update(DATA, 0, length);
                return digest.digest()[0];
            });
        }
        cipher("AES-CTR", "AES/CTR/NoPadding", IvParameterSpec::new);
        cipher("AES-CBC", "AES/CBC/PKCS5Padding", IvParameterSpec::new);
        cipher("AES-GCM", "AES/GCM/NoPadding", nonce -> new GCMParameterSpec(128, nonce, 0, 12));
        cipher("ChaCha20-Poly1305", "ChaCha20-Poly1305", nonce -> new IvParameterSpec(nonce, 0, 12));
        signature("RSA", "RSA", 2048, "SHA256withRSA");
        signature("ECDSA", "EC", 256, "SHA256withECDSA");
        signature("Ed25519", "Ed25519", 255, "Ed25519");
    }
}
