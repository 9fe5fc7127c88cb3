#include "knowledge/messages.hpp"

#include <array>

namespace ldwhy {
namespace {

using enum Complaint;

constexpr Shape said_by(std::string_view module, Shape shape) {
  shape.module = module;
  return shape;
}

constexpr Shape needing(std::string_view host, std::string_view specifier, Shape shape) {
  shape.host = host;
  shape.specifier = specifier;
  return shape;
}

constexpr Shape of_host(std::string_view host, Shape shape) {
  shape.plugin_host = host;
  return shape;
}

// Source: the messages of each program, and their translations.
// The loader's own start-up messages are never translated, and nor is "undefined symbol"; dlerror's are.
constexpr auto kShapes = std::to_array<Shape>({
    {NotPreloaded, "object %l from LD_PRELOAD", "cannot be preloaded", "?(%r"},
    {NotPreloaded, "object %l from /etc/ld.so.preload", "cannot be preloaded", "?(%r"},

    {UndefinedReference, "",
     "ld: error: undefined symbol:|ld: error: undefined hidden symbol:", "%R?>>> referenced by %o"},
    {UndefinedReference, "", "error: undefined symbol:", "%R>>> referenced by %o"},
    {UndefinedReference, "",
     "--no-allow-shlib-undefined:|error: undefined reference:", "%R?>>> referenced by %o"},
    {LibraryOffTheLine, "", "undefined reference to symbol", "%q%_%l: error adding symbols: DSO missing"},
    {LibraryOffTheLine, "", "undefined reference to symbol", "%q?%l: error adding symbols: DSO missing"},
    {LibraryOffTheLine, "%l: error adding symbols:?", "DSO missing from command line"},
    {UndefinedReference, "",
     "undefined reference to|undefined references to|Nicht definierter Verweis auf|"
     "référence indéfinie vers|referência não definida para|riferimento non definito a|"
     "неопределенная ссылка на|неопределённая ссылка на",
     "%q"},
    {UndefinedReference, "", "referencia a", "%q sin definir"},
    {UndefinedReference, "%q", "未定义的引用|に対する定義されていない参照です"},
    {DependencyNotFound, "%l,", "needed by", "%o, not found"},
    {InputNotFound, "", "ld: cannot find -l|error: cannot find -l|unable to find library -l", "%l"},
    {NotPic, "", "can not be used when making a", "?%w object?; recompile with -fPI"},
    {NotPic, "", "recompile with -fPIC|recompile with -fPIE"},
    {InputTruncated, "%l: file not recognized:", "file truncated"},
    {InputTruncated, "%l: error adding symbols:", "file truncated|malformed archive"},
    {InputForeign, "%l: error adding symbols:", "file in wrong format"},
    {InputForeign, "%l: could not read symbols:", "file in wrong format"},
    {InputForeign, "%l: file not recognized:", "file format not recognized"},
    {InputForeign, "%l", "is incompatible with elf"},

    {UnknownOption, "",
     "unrecognized command-line option|unrecognized command line option|unsupported option", "%w"},
    {MissingHeader, "", "fatal error:", "%w: No such file or directory"},
    {MissingHeader, "", "fatal error:", "%w file not found"},
    {Narrowing, "", "narrowing conversion of", "%Q from %q to char"},
    {Narrowing, "", "constant expression evaluates to", "%w which cannot be narrowed to type char"},
    {NoMatchingFunction, "", "no matching function for call to", "%Q"},
    {NoSerializer, "", "UndefinedSerializerFor<", "%t"},

    {UndefinedSymbol, "", "Symbol not found:", "%s?Referenced from:%u%o?Expected%_%u%l", true},
    {UndefinedSymbol, "dlopen(%o, %v):?",
     "symbol not found in flat namespace (|symbol not found in flat namespace", "%s", true},
    {CannotOpen, "", "Library not loaded:", "%l?Referenced from:%u%o", true},
    {WrongClass, "%l (",
     "mach-o file, but is an incompatible architecture|fat file, but missing compatible architecture",
     "(have %w?, need %v)", true},
    {NewerSystem, "", "which is newer than running OS|which was built for Mac OS X", "", true},
    {OlderLibrary, "", "Incompatible library version:", "?%p requires version %v or later, but %l", true},
    {NoRunPath, "", "no LC_RPATH's found", "", true},
    {BadSignature, "", "code signature invalid|not valid for use in process", "", true},
    {RepeatedRunPath, "", "duplicate LC_RPATH", "", true},

    // The JVM has looked at the file that glibc calls absent.
    {WrongClass, "%l: cannot open shared object file: No such file or directory (",
     "Possible cause: can't load"},

    {UndefinedUnderMusl, "Error relocating %o: %s:", "symbol not found"},
    {UndefinedUnderMusl, "%o: %s:", "symbol not found"},
    {StaticTls, "", "initial-exec TLS resolves to dynamic definition in", "%l"},
    {WrongClass, "Error loading shared library %l:", "Exec format error", "?(needed by %O)"},
    {CannotOpen, "", "Error loading shared library", "%l:%e?(needed by %O)"},

    {UndefinedSymbol, "%o:?symbol %s, version %v", "not defined in file", "%l?with link time reference"},
    {UndefinedSymbol, "%o:?symbol %s version %v", "not defined in file", "%l?with link time reference"},
    {UndefinedSymbol, "%o:?", "undefined symbol:", "%s?, version %v"},
    {UndefinedSymbol, "", "undefined symbol", "%s"},
    {MissingVersion, "%l:?version %v", "not found (required by", "%O)"},
    {MissingVersion, "%l:?version %v", "not found"},
    {MissingVersion, "%v", "not found"},
    {DifferentSize, "%p:?Symbol %s", "has different size in shared object"},
    {CannotOpen, "%l", "=> not found"},
    {CannotOpen, "%l:",
     "cannot open shared object file|Kann die Shared-Object-Datei nicht öffnen|"
     "Ne peut ouvrir le fichier d'objet partagé|no se puede abrir el fichero del objeto compartido|"
     "não é possível abrir arquivo compartilhado|impossibile aprire il file oggetto condiviso|"
     "невозможно открыть разделяемый объектный файл|nie można otworzyć pliku obiektu dzielonego|"
     "无法打开共享对象文件|无法打开共享目标文件|無法開啟共用物件|無法開啟共用目的檔|"
     "共有オブジェクトファイルを開けません|동적 오브젝트 파일을 열 수 없습니다",
     "?:%e? - %o"},
    {StaticTls, "%l:?",
     "cannot allocate memory in static TLS block|cannot load any more object with static TLS|"
     "Kein Speicher im statischen TLS-Block|ne peut allouer de la mémoire dans un bloc statique TLS|"
     "No se pudo asignar memoria en el bloque TLS|não foi possível alocar memória em bloco TLS|"
     "невозможно выделить память в статичном блоке TLS|无法在静态 TLS 块中分配内存|静的 TLS "
     "ブロック内にメモリ"},
    {ExecutableStack, "%l:?",
     "cannot enable executable stack|Kann den Stack nicht ausführbar machen|ne peut activer une pile "
     "exécutable|"
     "no se puede activar la pila ejecutable|невозможно задействовать исполняемый "
     "стек|无法启用共享目标需要的执行栈"},
    {Misaligned, "%l:?",
     "ELF load command address/offset not page-aligned|ELF load command address/offset not properly aligned|"
     "ELF load command alignment not page-aligned|ELF Load-Kommando Adresse/Offset"},
    {NotElf, "%l:?",
     "invalid ELF header|Ungültiger ELF-Header|en-tête ELF invalide|cabecera ELF inválida|"
     "cabeçalho de ELF inválido|intestazione ELF non valida|неверный заголовок ELF|无效的 ELF 头|無効な ELF "
     "ヘッダー"},
    {TooShort, "%l:",
     "file too short|ELF load command past end of file|Die Datei ist zu kurz|fichier trop court|"
     "fichero demasiado corto|arquivo pequeno demais|файл слишком мал|文件过短|ファイルが小さすぎます"},
    {WrongClass, "%l:?%_:", "ELFCLASS", "%w"},
    {CannotMap, "%l:?",
     "failed to map segment from shared object|Fehler beim Mappen des Shared Objects|"
     "échec d'adressage (mapping) du segment|fallo al asignar un segmento del objeto compartido|"
     "сбой отображения сегмента из разделяемого объекта|无法从共享目标中映射段",
     "?:%e"},
    {NotALibrary, "%l:?", "cannot dynamically load|only ET_DYN and ET_EXEC can be loaded"},
    {CpuLevel, "%l:?", "CPU ISA level is lower than required"},
    {CpuLevel, "", "glibc error: CPU does not support", "%w"},
    {MissingInterpreter, "%p:", "cannot execute: required file not found"},
    {MissingInterpreter, "%p: %l:", "bad ELF interpreter|bad interpreter"},
    {MissingInterpreter, "exec %p:", "no such file or directory"},
    {ExecFormat, "%p:", "cannot execute binary file"},
    {ExecFormat, "exec %p:", "exec format error"},
    {ExecFormat, "", "Exec format error:", "%p"},

    {MissingInterpreter, "", "Could not start dynamically linked executable:", "%p"},
    {CannotOpen, "", "dlopen(): error loading", "%l"},
    {CannotOpen, "", "UnsatisfiedLinkError: Can't load library:", "%l"},
    {CannotOpen, "", "xcb-cursor0 is needed to load the Qt xcb platform plugin"},

    of_host("nginx", {OtherHostRelease, "module %o", "is not binary compatible"}),
    of_host("nginx", {OtherHostRelease, "module %o version %v", "instead of", "%w"}),
    of_host("Apache", {OtherHostRelease, "Module %o", "is not compatible with this version of Apache",
                       "?(found %v, need %w"}),
    of_host("Apache", {OtherHostRelease, "in file %o", "is garbled - expected signature"}),
    of_host("PHP", {OtherHostRelease, "%o: Unable to initialize module?",
                    "Module compiled with module API=", "%v?PHP compiled with module API=%w"}),
    of_host("PHP", {OtherHostRelease, "%o: Unable to initialize module?",
                    "Module compiled with build ID=", "%R?PHP compiled with build ID=%r"}),
    of_host("PHP", {OtherHostRelease, "%o", "requires Zend Engine API version", "%v"}),
    of_host("PHP", {OtherHostRelease, "Cannot load %o", "- it was built with configuration"}),
    of_host("PHP", {NoPluginEntry, "", "Invalid library (maybe not a PHP library)", "%o"}),
    of_host("PHP", {NoSiblingModule, "Cannot load module %o", "because required module", "%w is not loaded"}),
    of_host("PostgreSQL", {OtherHostRelease,
                           "incompatible library %o:", "version mismatch|ABI mismatch|magic block mismatch",
                           "?%_Server is version %w, library is version %v"}),
    of_host("PostgreSQL", {NoMagicBlock, "incompatible library %o:", "missing magic block"}),
    of_host("PostgreSQL", {NoPluginEntry, "", "could not find function", "%s in file %o"}),
    of_host("PostgreSQL", {NoHostModule, "", "could not access file $libdir/", "%w: No such file"}),
    of_host("Node.js",
            {OtherHostRelease, "The module %o?", "was compiled against a different Node.js version",
             "?using NODE_MODULE_VERSION %v This version of Node.js requires NODE_MODULE_VERSION %w"}),
    of_host("Node.js", {OtherHostRelease, "", "Module version mismatch. Expected", "%w, got %v"}),
    of_host("Node.js", {OtherHostRelease, "%o", "requires Node-API version", "%v"}),
    of_host("Node.js", {NotRegistered, "", "Module did not self-register", "?: %o"}),
    of_host("Ruby", {OtherHostRelease, "",
                     "incompatible library version -|incompatible ABI version of binary -", "%o"}),
    of_host("Ruby", {OtherHostRelease, "", "linked to incompatible", "%l - %o"}),
    of_host("Perl", {OtherHostRelease, "%o:?", "loadable library and perl binaries are mismatched"}),
    of_host("Perl", {OtherHostRelease, "", "Perl API version", "%v of"}),
    of_host("R", {OtherHostRelease, "package %o", "was installed before R|was built before R"}),
    of_host("Lua", {OtherHostRelease, "", "version mismatch: app. needs", "%v, Lua core provides %w"}),
    of_host("Lua", {SecondInterpreter, "", "multiple Lua VMs detected"}),
    of_host("Java", {NotInJavaPath, "no %o", "in java.library.path"}),
    of_host("Java", {SecondClassLoader, "Native Library %l", "already loaded in another classloader"}),
    of_host("GStreamer",
            {OtherHostRelease, "plugin %o", "has incompatible version", "?(plugin: %v, gst: %w"}),
    of_host("GStreamer", {NoPluginEntry, "File %o", "is not a GStreamer plugin"}),
    of_host("Qt", {OtherHostRelease, "The plugin %o", "uses incompatible Qt library", "?. (%v"}),
    of_host("Qt", {NoHostModule, "", "Could not find the Qt platform plugin", "%w"}),
    {NoFuse, "", "Cannot mount AppImage|AppImages require FUSE to run"},
    {NotBundled, "", "Failed to load dynlib/dll", "%l"},
    {NoBundleArchive, "",
     "Could not load PyInstaller's embedded PKG archive|Cannot open PyInstaller archive from executable"},

    {NoInitFunction, "", "does not define module export function (PyInit_", "%s"},
    {NoModule, "", "No module named", "%q"},
    needing("protobuf", ">=3.20",
            {GeneratedCode, "", "cannot import name 'builder' from 'google.protobuf.internal"}),
    needing("protobuf", ">=5.27",
            {GeneratedCode, "", "cannot import name 'runtime_version' from 'google.protobuf"}),
    {NoModule, "", "cannot import name", "%Q from partially initialized module %q"},
    {NoModule, "", "cannot import name", "%Q from %q"},
    needing("numpy", "<2",
            {NumpyAbi, "",
             "_ARRAY_API not found|compiled using NumPy 1.x cannot be run|numpy.dtype size changed|"
             "numpy.core.multiarray failed to import|module compiled against ABI version"}),
    {NumpyAbi, "", "numpy.ndarray size changed|module compiled against API version"},
    needing("protobuf", "<3.21",
            {GeneratedCode, "",
             "Descriptors cannot be created directly|Descriptors cannot not be created directly"}),
    needing("protobuf", ">=%v",
            {GeneratedCode, "",
             "Protobuf Gencode/Runtime versions when loading|Protobuf Gencode/Runtime major versions when "
             "loading",
             "%_gencode %v runtime"}),
    needing("grpcio", ">=%v", {GeneratedCode, "", "depends on grpcio>=", "%v"}),
    {ExtensionNotLoaded, "", "RuntimeError: operator", "%r"},
    {ExtensionNotLoaded, "", "_OpNamespace", "%s object has no attribute"},
    said_by("torchvision", {ExtensionNotLoaded, "", "Couldn't load custom C++ ops"}),
    said_by("xformers", {ExtensionNotLoaded, "", "xFormers can't load C++/CUDA extensions"}),
    said_by("dgl",
            {ExtensionNotLoaded, "", "Cannot load Graphbolt C++ library|Cannot load DGL C++ sparse library"}),
    said_by("torch", {ExtensionNotLoaded, "", "Failed to load PyTorch C extensions"}),
    {OtherCuda, "Detected that PyTorch and %s", "were compiled with different CUDA"},
    {NoBuildForRelease, "", "C++ graphbolt library at|C++ sparse library at|library at", "%l"},
    {CannotOpen, "", "Unable to load any of {", "%r"},
    {CannotOpen, "Library %l", "is not found or cannot be loaded"},
    {QtPlugin, "", "Could not load the Qt platform plugin", "%q? in %Q"},
    {MixedQt, "", "Cannot mix incompatible Qt library"},
    {PageSize, "", "Unsupported system page size"},
    {SecondOpenMp, "", "Error #15: Initializing", "%o, but found %l"},
    // Source: the strings of libcudart 13, and torch/cuda/__init__.py.
    {NoKernelImage, "",
     "no kernel image is available|cudaErrorNoKernelImageForDevice|CUDA_ERROR_NO_BINARY_FOR_GPU"},
    said_by("torch", {NoKernelImage, "", "with CUDA capability", "%w is not compatible"}),
    said_by("torch",
            {NoKernelImage, "", "which is of cuda capability|which is of compute capability (CC)", "%w"}),
    {NoKernelImage, "", "invalid device function"},
    {NoGpuDriver, "", "Found no NVIDIA driver on your system"},
    {OldGpuDriver, "", "driver version is insufficient for CUDA|cudaErrorInsufficientDriver"},
    said_by("torch", {OldGpuDriver, "", "NVIDIA driver on your system is too old", "?(found version %w"}),
    {NewPtx, "",
     "PTX was compiled with an unsupported "
     "toolchain|cudaErrorUnsupportedPtxVersion|CUDA_ERROR_UNSUPPORTED_PTX_VERSION"},
    {DriverStub, "", "CUDA driver is a stub library|cudaErrorStubLibrary|CUDA_ERROR_STUB_LIBRARY"},
    {DriverMismatch, "",
     "unsupported display driver / cuda driver combination|cudaErrorSystemDriverMismatch|"
     "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH|Driver/library version mismatch"},
    {CompatUnsupported, "",
     "forward compatibility was attempted on non supported HW|cudaErrorCompatNotSupportedOnDevice|"
     "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE"},
    {BusError, "",
     "Bus error|SIGBUS|Bus-Zugriffsfehler|Erreur du bus|Error del bus|Ошибка шины|总线错误|バスエラー"},
    {IllegalInstruction, "",
     "Illegal instruction|Illegal hardware instruction|SIGILL|Ungültiger Maschinenbefehl|Instruction non "
     "permise|"
     "Instrucción ilegal|Instrução ilegal|Недопустимая инструкция|非法指令"},
    {SegmentationFault, "",
     "Segmentation fault|SIGSEGV|Speicherzugriffsfehler|Erreur de segmentation|Violación de segmento|"
     "Falha de segmentação|Errore di segmentazione|Ошибка сегментирования|段错误"},

    // Any other reason, in any language.
    {OtherRefusal, "", "error while loading shared libraries:", "%l:%r"},
    {OtherRefusal, "", "ImportError:|OSError:|UnsatisfiedLinkError:|dlopen failed:", "%l:%r"},
    {NoNativeMethod, "", "java.lang.UnsatisfiedLinkError:", "%R"},
    {NoAttribute, "module %q", "has no attribute"},
    {OtherException, "", "ImportError:|OSError:|RuntimeError:|FileNotFoundError:"},
});

}  // namespace

std::span<const Shape> known_shapes() { return kShapes; }

}  // namespace ldwhy
