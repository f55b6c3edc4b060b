"""The slots of a JNIEnv's function table, in the order of the JNI specification."""

RESERVED_SLOTS = 4

INTEGER_TYPES = ("Boolean", "Byte", "Char", "Short", "Int", "Long")
PRIMITIVE_TYPES = (*INTEGER_TYPES, "Float", "Double")
FIELD_TYPES = ("Object", *PRIMITIVE_TYPES)
RESULT_TYPES = (*FIELD_TYPES, "Void")


def each(pattern: str, types: tuple[str, ...] = PRIMITIVE_TYPES) -> list[str]:
    return [pattern.format(name) for name in types]


def calls(prefix: str) -> list[str]:
    return [f"{prefix}{result}Method{form}" for result in RESULT_TYPES for form in ("", "V", "A")]


def words(text: str) -> list[str]:
    return text.split()


NAMES = (
    *words("GetVersion DefineClass FindClass FromReflectedMethod FromReflectedField ToReflectedMethod GetSuperclass"),
    *words("IsAssignableFrom ToReflectedField Throw ThrowNew ExceptionOccurred ExceptionDescribe ExceptionClear"),
    *words("FatalError PushLocalFrame PopLocalFrame NewGlobalRef DeleteGlobalRef DeleteLocalRef IsSameObject"),
    *words("NewLocalRef EnsureLocalCapacity AllocObject NewObject NewObjectV NewObjectA GetObjectClass IsInstanceOf"),
    "GetMethodID",
    *calls("Call"),
    *calls("CallNonvirtual"),
    "GetFieldID",
    *each("Get{}Field", FIELD_TYPES),
    *each("Set{}Field", FIELD_TYPES),
    "GetStaticMethodID",
    *calls("CallStatic"),
    "GetStaticFieldID",
    *each("GetStatic{}Field", FIELD_TYPES),
    *each("SetStatic{}Field", FIELD_TYPES),
    *words("NewString GetStringLength GetStringChars ReleaseStringChars"),
    *words("NewStringUTF GetStringUTFLength GetStringUTFChars ReleaseStringUTFChars"),
    *words("GetArrayLength NewObjectArray GetObjectArrayElement SetObjectArrayElement"),
    *each("New{}Array"),
    *each("Get{}ArrayElements"),
    *each("Release{}ArrayElements"),
    *each("Get{}ArrayRegion"),
    *each("Set{}ArrayRegion"),
    *words("RegisterNatives UnregisterNatives MonitorEnter MonitorExit GetJavaVM GetStringRegion GetStringUTFRegion"),
    *words("GetPrimitiveArrayCritical ReleasePrimitiveArrayCritical GetStringCritical ReleaseStringCritical"),
    *words("NewWeakGlobalRef DeleteWeakGlobalRef ExceptionCheck"),
    *words("NewDirectByteBuffer GetDirectBufferAddress GetDirectBufferCapacity"),
    *words("GetObjectRefType GetModule IsVirtualThread GetStringUTFLengthAsLong"),
)
SLOTS = {name: slot for slot, name in enumerate(NAMES, RESERVED_SLOTS)}
SLOT_COUNT = RESERVED_SLOTS + len(NAMES)
