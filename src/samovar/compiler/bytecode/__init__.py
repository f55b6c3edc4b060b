"""Bytecode, decoded and analysed once for each method: instructions, blocks, loops and live locals."""
