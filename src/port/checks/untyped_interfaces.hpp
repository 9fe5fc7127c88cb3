#pragma once

#include <array>
#include <string_view>

// Well-known interfaces that take the address of a number as a `void*`, and learn its width from a constant.
// The widths are those of a 64-bit machine. Lists are of words separated by spaces.
namespace ldwhy::port {

struct UntypedCall {
  std::string_view functions;
  std::string_view requests;  // Of its second argument.
  size_t pointer_at;
  long long width;
};

inline constexpr auto kUntypedCalls = std::to_array<UntypedCall>({
    // ioctl_tty(2), tcp(7), ioctl_iflags(2)
    {"ioctl",
     "FIONREAD FIONBIO FIOASYNC TIOCINQ TIOCOUTQ SIOCINQ SIOCOUTQ SIOCATMARK TIOCMGET TIOCMSET TIOCMBIS "
     "TIOCMBIC TIOCGPTN TIOCSPTLCK BLKSSZGET BLKPBSZGET BLKROGET FIGETBSZ FIBMAP FS_IOC_GETFLAGS "
     "FS_IOC_SETFLAGS",
     2, 4},
    // socket(7), tcp(7), ipv6(7)
    {"setsockopt getsockopt", "SOL_SOCKET IPPROTO_TCP SOL_TCP IPPROTO_IPV6", 3, 4},
    // TIFFGetField(3tiff)
    {"TIFFGetField TIFFGetFieldDefaulted",
     "TIFFTAG_BITSPERSAMPLE TIFFTAG_SAMPLESPERPIXEL TIFFTAG_SAMPLEFORMAT TIFFTAG_PHOTOMETRIC "
     "TIFFTAG_PLANARCONFIG "
     "TIFFTAG_COMPRESSION TIFFTAG_ORIENTATION TIFFTAG_FILLORDER TIFFTAG_RESOLUTIONUNIT TIFFTAG_PREDICTOR",
     2, 2},
    {"TIFFGetField TIFFGetFieldDefaulted",
     "TIFFTAG_IMAGEWIDTH TIFFTAG_IMAGELENGTH TIFFTAG_ROWSPERSTRIP TIFFTAG_TILEWIDTH TIFFTAG_TILELENGTH", 2,
     4},
    // curl_easy_getinfo(3)
    {"curl_easy_getinfo",
     "CURLINFO_RESPONSE_CODE CURLINFO_HTTP_CODE CURLINFO_HTTP_CONNECTCODE CURLINFO_HTTP_VERSION "
     "CURLINFO_OS_ERRNO "
     "CURLINFO_REDIRECT_COUNT CURLINFO_HEADER_SIZE CURLINFO_PRIMARY_PORT CURLINFO_LOCAL_PORT "
     "CURLINFO_FILETIME",
     2, 8},
});

inline constexpr std::string_view kWideSocketOptions = "SO_COOKIE SO_NETNS_COOKIE SO_MAX_PACING_RATE";

// The types in a PyMemberDef, a GOptionEntry and a poptOption.
struct TypeCode {
  std::string_view names;
  long long width;
};

inline constexpr auto kTypeCodes = std::to_array<TypeCode>({
    {"T_BOOL T_BYTE T_UBYTE T_CHAR Py_T_BOOL Py_T_BYTE Py_T_UBYTE Py_T_CHAR", 1},
    {"T_SHORT T_USHORT Py_T_SHORT Py_T_USHORT POPT_ARG_SHORT", 2},
    {"T_INT T_UINT Py_T_INT Py_T_UINT G_OPTION_ARG_NONE G_OPTION_ARG_INT POPT_ARG_NONE POPT_ARG_INT "
     "POPT_ARG_VAL",
     4},
    {"T_LONG T_ULONG T_LONGLONG T_ULONGLONG T_PYSSIZET Py_T_LONG Py_T_ULONG Py_T_LONGLONG Py_T_ULONGLONG "
     "Py_T_PYSSIZET G_OPTION_ARG_INT64 POPT_ARG_LONG POPT_ARG_LONGLONG",
     8},
});

}  // namespace ldwhy::port
