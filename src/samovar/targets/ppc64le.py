"""64-bit little-endian POWER. Only its post-call NOP is described."""

from samovar.targets.encoding import words
from samovar.targets.nops import BitField, post_call_nop

# cmplwi cr0, r0, imm16, twice. A call leaves nothing in cr0.
POST_CALL_NOP = post_call_nop(words(0x28000000, 0x28000000), (BitField(0, 16), BitField(32, 16)), slot_bits=10)
