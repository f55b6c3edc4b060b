"""The library exports all that the JDK's own libraries import from a VM."""

from elftools.elf.elffile import ELFFile


def vm_symbols(library, defined):
    with library.open("rb") as file:
        return {
            symbol.name
            for symbol in ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
            if symbol.name.startswith(("JVM_", "jio_")) and (symbol["st_shndx"] != "SHN_UNDEF") == defined
        }


def test_every_import_is_exported(samovar):
    libraries = list(samovar.home.glob("lib/*.so"))
    imported = {name for library in libraries for name in vm_symbols(library, defined=False)}
    exported = vm_symbols(samovar.home / "lib/server/libjvm.so", defined=True)
    assert len(imported) > 190
    assert imported - exported - vm_symbols(samovar.home / "lib/libjava.so", defined=True) == set()
