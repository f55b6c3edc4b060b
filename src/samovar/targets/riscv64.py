"""64-bit RISC-V. Only its post-call NOP is described."""

from samovar.targets.encoding import words
from samovar.targets.nops import BitField, post_call_nop

# lui zero, imm20; addiw zero, zero, imm12
POST_CALL_NOP = post_call_nop(words(0x37, 0x1B), (BitField(12, 20), BitField(52, 12)), slot_bits=10)
