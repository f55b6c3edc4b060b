"""The methods of the class library that a snippet in `vm/code/intrinsics/` stands for."""

from enum import Enum, auto
from typing import NamedTuple

DECLINED = -1 << 32  # What a snippet returns when the real method must run.
LATIN1_MAX = 0xFF
ASCII_MAX = 0x7F
OBJECT, CLASS = "Ljava/lang/Object;", "Ljava/lang/Class;"
QUICKSORT = "java/util/DualPivotQuicksort"


class Effect(Enum):
    """What a snippet does to memory that Java can see."""

    NONE = auto()
    READS = auto()
    WRITES = auto()


class StandIn(NamedTuple):
    snippet: str
    may_decline: bool = False
    extra: tuple[int, ...] = ()  # Arguments that follow the method's.
    effect: Effect = Effect.WRITES
    seldom_declines: bool = False  # So compiled code deoptimizes if it does, and needs no call of the method.


def pure(snippet: str) -> StandIn:
    return StandIn(snippet, effect=Effect.NONE)


def reading(snippet: str) -> StandIn:
    return StandIn(snippet, effect=Effect.READS)


def checked(snippet: str, effect: Effect, *extra: int) -> StandIn:
    """One that declines only for arguments that a sound program hardly ever gives."""
    return StandIn(snippet, True, extra, effect, seldom_declines=True)


def partial(snippet: str, *extra: int) -> StandIn:
    return StandIn(snippet, True, extra)


# Both the interpreter and compiled code use these.
FOR_BYTECODE = {
    **{f"java/lang/Math.{name}(D)D": checked(f"math_{name}", Effect.NONE) for name in ("sin", "cos", "tan")},
    **{f"java/lang/Math.{name}(D)D": pure(f"math_{name}") for name in ("exp", "log")},
    "java/lang/Math.pow(DD)D": pure("math_pow"),
    "java/lang/Long.compress(JJ)J": partial("compress_long"),
    "java/lang/Long.expand(JJ)J": partial("expand_long"),
    "java/lang/Integer.compress(II)I": partial("compress_int"),
    "java/lang/Integer.expand(II)I": partial("expand_int"),
    "java/lang/StringLatin1.equals([B[B)Z": reading("equal_bytes"),
    "java/lang/StringLatin1.compareTo([B[B)I": reading("compare_latin1"),
    "java/lang/StringLatin1.indexOfChar([BIII)I": checked("index_of_latin1_char", Effect.READS),
    "java/lang/StringLatin1.indexOf([BI[BII)I": checked("index_of_latin1", Effect.READS),
    "java/lang/StringLatin1.inflate([BI[CII)V": checked("inflate", Effect.WRITES),
    "java/lang/StringLatin1.inflate([BI[BII)V": checked("inflate", Effect.WRITES),
    "java/lang/StringUTF16.getChar([BI)C": reading("utf16_char"),
    "java/lang/StringUTF16.putChar([BII)V": StandIn("put_utf16_char"),
    "java/lang/StringUTF16.compress([CI[BII)I": checked("compress", Effect.WRITES, LATIN1_MAX),
    "java/lang/StringUTF16.compress([BI[BII)I": checked("compress", Effect.WRITES, LATIN1_MAX),
    "java/lang/StringCoding.implEncodeISOArray([BI[BII)I": checked("compress", Effect.WRITES, LATIN1_MAX),
    "java/lang/StringCoding.implEncodeAsciiArray([CI[BII)I": checked("compress", Effect.WRITES, ASCII_MAX),
    "java/lang/StringCoding.countPositives([BII)I": checked("count_positives", Effect.READS),
    "sun/nio/cs/ISO_8859_1$Encoder.implEncodeISOArray([CI[BII)I": checked("compress", Effect.WRITES, LATIN1_MAX),
    "jdk/internal/util/ArraysSupport.vectorizedHashCode(Ljava/lang/Object;IIII)I": checked("hash_array", Effect.READS),
    "java/util/Base64$Encoder.encodeBlock([BII[BIZ)V": partial("encode_base64"),
    "java/util/Base64$Decoder.decodeBlock([BII[BIZZ)I": partial("decode_base64"),
    "sun/security/provider/MD5.implCompress0([BI)V": partial("md5_block"),
    "sun/security/provider/SHA.implCompress0([BI)V": partial("sha1_block"),
    "sun/security/provider/SHA2.implCompress0([BI)V": partial("sha256_block"),
    "sun/security/provider/SHA5.implCompress0([BI)V": partial("sha512_block"),
    "sun/security/provider/SHA3.implCompress0([BI)V": partial("sha3_block"),
    "com/sun/crypto/provider/AESCrypt.implEncryptBlock([BI[BI)V": partial("encrypt_block"),
    "com/sun/crypto/provider/AESCrypt.implDecryptBlock([BI[BI)V": partial("decrypt_block"),
    "com/sun/crypto/provider/CounterMode.implCrypt([BII[BI)I": partial("crypt_counted"),
    "com/sun/crypto/provider/GHASH.processBlocks([BII[J[J)V": partial("galois_hash"),
    "com/sun/crypto/provider/ElectronicCodeBook.implECBEncrypt([BII[BI)I": partial("encrypt_blocks"),
    "com/sun/crypto/provider/ElectronicCodeBook.implECBDecrypt([BII[BI)I": partial("decrypt_blocks"),
    "com/sun/crypto/provider/CipherBlockChaining.implEncrypt([BII[BI)I": partial("encrypt_chained"),
    "com/sun/crypto/provider/CipherBlockChaining.implDecrypt([BII[BI)I": partial("decrypt_chained"),
    "com/sun/crypto/provider/ChaCha20Cipher.implChaCha20Block([I[B)I": StandIn("chacha_blocks"),
    "com/sun/crypto/provider/Poly1305.processMultipleBlocks([BII[J[J)V": partial("poly1305_blocks"),
    "java/util/zip/CRC32C.updateDirectByteBuffer(IJII)I": partial("update_crc32c_at"),
    "java/util/zip/CRC32C.updateBytes(I[BII)I": partial("update_crc32c"),
    "java/lang/StringLatin1.compareToUTF16([B[B)I": reading("compare_mixed"),
    "java/lang/Float.float16ToFloat(S)F": pure("widen_half"),
    "java/lang/Float.floatToFloat16(F)S": pure("narrow_to_half"),
    "java/lang/StringUTF16.compareTo([B[B)I": reading("compare_utf16"),
    "java/lang/StringUTF16.indexOfUnsafe([BI[BII)I": checked("index_of_utf16", Effect.READS),
    "java/lang/StringUTF16.indexOfLatin1Unsafe([BI[BII)I": checked("index_of_latin1_in_utf16", Effect.READS),
    "java/lang/StringUTF16.indexOfChar([BIII)I": checked("index_of_utf16_char", Effect.READS),
    f"jdk/internal/util/ArraysSupport.vectorizedMismatch({OBJECT}J{OBJECT}JII)I": reading("find_mismatch"),
    f"{QUICKSORT}.sort({CLASS}{OBJECT}JIIL{QUICKSORT}$SortOperation;)V": partial("sort_short"),
    f"{QUICKSORT}.partition({CLASS}{OBJECT}JIIIIL{QUICKSORT}$PartitionOperation;)[I": partial("partition"),
    "java/math/BigInteger.implMultiplyToLen([II[II[I)[I": StandIn("multiply_magnitudes"),
    "java/math/BigInteger.implSquareToLen([II[II)[I": StandIn("square_magnitude"),
    "java/math/BigInteger.implMontgomeryMultiply([I[I[IIJ[I)[I": StandIn("montgomery_multiply"),
    "java/math/BigInteger.implMontgomerySquare([I[IIJ[I)[I": StandIn("montgomery_square"),
}

# The interpreter calls the VM's own implementations of these.
FOR_NATIVE_METHODS = {
    "java/lang/Object.hashCode()I": partial("assigned_hash"),
    "java/lang/System.identityHashCode(Ljava/lang/Object;)I": partial("nullable_hash"),
    "java/lang/Class.getSuperclass()Ljava/lang/Class;": reading("superclass_mirror"),
    "java/util/zip/CRC32.update(II)I": pure("add_to_crc32"),
    "java/util/zip/CRC32.updateBytes0(I[BII)I": partial("update_crc32"),
    "java/util/zip/CRC32.updateByteBuffer0(IJII)I": partial("update_crc32_at"),
    "java/util/zip/Adler32.updateByteBuffer(IJII)I": partial("update_adler32_at"),
    "java/util/zip/Adler32.updateBytes(I[BII)I": partial("update_adler32"),
    f"jdk/internal/misc/Unsafe.copyMemory0({OBJECT}J{OBJECT}JJ)V": partial("copy_memory"),
    f"jdk/internal/misc/Unsafe.setMemory0({OBJECT}JJB)V": partial("set_memory"),
    "java/lang/Class.isHidden()Z": reading("is_hidden_class"),
    f"java/lang/reflect/Array.getLength({OBJECT})I": checked("length_of_any_array", Effect.READS),
    "java/lang/System.nanoTime()J": StandIn("nano_time"),
    "java/lang/Thread.currentThread()Ljava/lang/Thread;": reading("java_thread"),
    "java/lang/Thread.currentCarrierThread()Ljava/lang/Thread;": reading("carrier_thread"),
    "java/lang/Thread.scopedValueCache()[Ljava/lang/Object;": reading("scoped_value_cache"),
    "java/lang/Thread.setScopedValueCache([Ljava/lang/Object;)V": StandIn("set_scoped_value_cache"),
    "java/lang/Thread.setCurrentThread(Ljava/lang/Thread;)V": StandIn("set_java_thread"),
    "jdk/internal/vm/Continuation.pin()V": StandIn("pin_continuation"),
    "jdk/internal/vm/Continuation.unpin()V": partial("unpin_continuation"),
    "java/lang/ref/Reference.refersTo0(Ljava/lang/Object;)Z": reading("refers_to"),
    "java/lang/reflect/Array.newArray(Ljava/lang/Class;I)Ljava/lang/Object;": partial("new_reflected_array"),
}
