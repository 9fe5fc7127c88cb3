#!/usr/bin/env python3
"""Makes the table of the DLLs and API set contracts that a new installation of Windows 10 or 11 has.

    tools/windows_libraries.py /usr/x86_64-w64-mingw32/lib /usr/lib/x86_64-linux-gnu/wine/x86_64-windows \\
        src/knowledge/data/windows_libraries.txt

mingw-w64's import libraries name every DLL that Windows XP had, and half of those are gone. So a name counts if wine,
which has what programs use, has it too. ABSENT and ADDED correct the result.

Each line is a name in lower case. A contract has no version after its level: api-ms-win-core-file-l1.
src/knowledge/windows_libraries.cpp reads this.
"""

import argparse
import re
import struct
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

# A reason, and the globs that it holds for. A name without a dot ends in .dll.
ABSENT = {
    "Visual C++ redistributables": "msvcr[0-9]* msvcp1* vcruntime*",
    "the DirectX SDK's redistributable": "d3dcompiler_3? d3dcompiler_4[0-6] d3dx* x3daudio* xapofx* xinput1_[123]",
    "gone before Windows 10": "cards dpvoice gpkcsp infosoft initpki iprop npptools pidgen sccbase slbcsp",
    "only for 32-bit programs of the 1990s": "olecli32 olesvr32",
    "COM servers outside System32": "msado15 oledb32",
    "other makers' libraries that are packaged for mingw-w64": "zlib1 lib*",
    "drivers, which no program loads": "*.sys",
}
ADDED = {
    "the base of every process": "kernelbase combase coml2 sechost win32u gdi32full msvcp_win nsi clbcatq cryptbase "
    "profapi kernel.appcore windows.storage wintypes wldp powrprof umpdc",
    "Rust's and Go's standard libraries get random numbers here": "bcryptprimitives",
    "graphics and machine learning": "dxcore directml d3d10_1 d3d10core d3d10warp d3d11on12 d3d9on12 dxilconv "
    "windows.ai.machinelearning coremessaging magnification icm32 icmui uianimation directmanipulation xpsprint",
    "Unicode, from Windows 10 1703 and 1903 on; Qt 6 imports them": "icu icuuc icuin elscore",
    "sound, video and input": "mfcore mfsensorgroup mfsrcsnk mfmediaengine mfcaptureengine rtworkq wmvcore audioses "
    "xaudio2_9 xinputuap ninput gamemode portabledeviceapi sensorsapi msacm32.drv",
    "networks and directories": "netutils srvcli wkscli samcli logoncli dsrole dsparse dfscli netjoin wsnmp32 dhcpsapi "
    "webservices webio winnsi wcmapi wlanutil wwapi p2p p2pgraph peerdist ndfapi eappcfg eappprxy rtm rpcns4 wsmsvc "
    "mi firewallapi winhttpcom wsclient cscapi",
    "security": "amsi certcli  certenroll cryptxml dpapi ntmarta webauthn winbio wscapi tokenbinding sas sppc "
    "slcext slwga gpedit",
    "virtual machines and containers": "computecore computenetwork computestorage winhvplatform winhvemulation wslapi",
    "debugging and tracing": "dbgcore dbgmodel wecapi verifier",
    "setup and storage": "devobj difxapi dismapi msdelta cldapi fmifs clfsw32 txfw32 iscsidsc hbaapi offreg",
    "the desktop, COM and .NET": "uiautomationcore uiribbon mscoree xmllite msxml3 msxml6 xolehlp taskschd atlthunk "
    "opcservices ieframe iertutil chakra jscript vbscript twinapi.appcore mtxoci duser",
    "Windows' own copies of libraries that are also sold apart": "mfc42 mfc42u msvcp110_win winsqlite3",
}


def names_in(rows: dict[str, str]) -> set[str]:
    names = (name for row in rows.values() for name in row.split())
    return {name if name.endswith((".drv", ".sys")) else name + ".dll" for name in names}


def imported_names(folder: Path) -> Iterator[str]:
    for library in folder.glob("*.a"):
        data = library.read_bytes()
        # dlltool gives this symbol to the name of each DLL.
        if b"_iname" in data:
            for name in re.findall(rb"\0([\w.+-]+\.(?:dll|drv|exe|cpl|ocx|sys))(?=\0)", data, re.IGNORECASE):
                yield name.decode().lower()


def contracts_in(schema: Path) -> Iterator[str]:
    data = schema.read_bytes()
    (start,) = struct.unpack_from("<I", data, data.index(b".apiset") + 20)
    version, _, _, count, entries = struct.unpack_from("<5I", data, start)
    if version != 6:
        raise ValueError(f"{schema} has version {version} of the schema, not 6")
    for index in range(count):
        _, name, size = struct.unpack_from("<3I", data, start + entries + 24 * index)
        yield data[start + name : start + name + size].decode("utf-16-le").lower()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mingw", type=Path, help="the folder of mingw-w64's import libraries for x86-64")
    parser.add_argument("wine", type=Path, help="the folder of wine's DLLs")
    parser.add_argument("table", type=Path, help="the file to write")
    arguments = parser.parse_args()
    try:
        imported = set(imported_names(arguments.mingw))
        contracts = {name for name in imported if name.startswith(("api-ms-", "ext-ms-"))}
        contracts |= set(contracts_in(arguments.wine / "apisetschema.dll"))
    except (OSError, ValueError, struct.error) as error:
        parser.error(str(error))
    if "kernel32.dll" not in imported:
        parser.error(f"{arguments.mingw} has no import library for kernel32.dll")
    absent = names_in(ABSENT)
    shared = imported & {file.name for file in arguments.wine.iterdir()}
    files = {name for name in shared if not any(fnmatchcase(name, glob) for glob in absent)} | names_in(ADDED)
    levels = {re.sub(r"-\d+-\d+(\.dll)?$", "", name) for name in contracts}
    arguments.table.write_text("".join(name + "\n" for name in sorted(files | levels)))
    print(f"{len(files)} files, {len(levels)} contracts")


if __name__ == "__main__":
    main()
