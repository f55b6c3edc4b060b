"""Single accesses of 1, 2, 4 or 8 bytes, whose size is known only at run time."""

from samovar.lowlevel import Address, Ptr, reinterpret, u8, u16, u32, u64


def read_bits(address: Address, size: int) -> u64:
    match size:
        case 1:
            return u64(address.load_relaxed())
        case 2:
            return u64(reinterpret(Ptr[u16], address).load_relaxed())
        case 4:
            return u64(reinterpret(Ptr[u32], address).load_relaxed())
        case _:
            return reinterpret(Ptr[u64], address).load_relaxed()


def write_bits(address: Address, size: int, bits: u64) -> None:
    match size:
        case 1:
            address.store_relaxed(u8(bits))
        case 2:
            reinterpret(Ptr[u16], address).store_relaxed(u16(bits))
        case 4:
            reinterpret(Ptr[u32], address).store_relaxed(u32(bits))
        case _:
            reinterpret(Ptr[u64], address).store_relaxed(bits)


def replace_bits(address: Address, size: int, expected: u64, bits: u64) -> bool:
    match size:
        case 1:
            return address.compare_exchange(u8(expected), u8(bits)) == expected
        case 2:
            return reinterpret(Ptr[u16], address).compare_exchange(u16(expected), u16(bits)) == expected
        case 4:
            return reinterpret(Ptr[u32], address).compare_exchange(u32(expected), u32(bits)) == expected
        case _:
            return reinterpret(Ptr[u64], address).compare_exchange(expected, bits) == expected
