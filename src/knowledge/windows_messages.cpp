#include "knowledge/windows_messages.hpp"

#include <array>

#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: Windows' messages and their translations, as public reports quote them. Only ASCII letters are
// compared without case.
constexpr auto kErrors = std::to_array<WindowsErrorWords>({
    {WindowsError::ModuleNotFound,
     "specified module could not be found|Can't find dependent libraries|"
     "angegebene Modul wurde nicht gefunden|module spécifié est introuvable|"
     "puede encontrar el módulo especificado|possível encontrar o módulo especificado|"
     "Impossibile trovare il modulo specificato|найден указанный модуль|odnaleźć określonego modułu|"
     "Kan opgegeven module niet vinden|Belirtilen modül bulunamadı|Uvedený modul nebyl nalezen|"
     "找不到指定的模块|找不到指定的模組|指定されたモジュールが見つかりません|지정된 모듈을 찾을 수 없습니다",
     "c0000135|-1073741515|3221225781|STATUS_DLL_NOT_FOUND"},
    {WindowsError::ProcedureNotFound,
     "specified procedure could not be found|angegebene Prozedur wurde nicht gefunden|"
     "procédure spécifiée est introuvable|se encontró el proceso especificado|"
     "encontrar o procedimento especificado|Impossibile trovare la procedura specificata|"
     "найдена указанная процедура|odnaleźć określonej procedury|Kan opgegeven procedure niet vinden|"
     "Belirtilen yordam bulunamadı|找不到指定的程序|指定されたプロシージャが見つかりません|"
     "지정된 프로시저를 찾을 수 없습니다",
     "c0000139|-1073741511|3221225785|STATUS_ENTRYPOINT_NOT_FOUND"},
    {WindowsError::InvalidOrdinal,
     "operating system cannot run %1|Betriebssystem kann %1 nicht|exploitation ne peut pas exécuter %1|"
     "sistema operativo no puede ejecutar %1|система не может запустить %1|操作系统无法运行 %1",
     "c0000138|-1073741512|3221225784|STATUS_ORDINAL_NOT_FOUND"},
    {WindowsError::BadFormat,
     "is not a valid Win32 application|-bit .dll on a|keine zulässige Win32-Anwendung|"
     "pas une application Win32 valide|no es una aplicación Win32 válida|não é um aplicativo Win32 válido|"
     "applicazione di Win32 valida|не является приложением Win32|prawidłową aplikacją systemu Win32|"
     "不是有效的 Win32|有効な Win32 アプリケーションではありません|올바른 Win32 응용 프로그램이 아닙니다",
     "c000007b|-1073741701|3221225595|STATUS_INVALID_IMAGE_FORMAT|c000012f|-1073741521|3221225775"},
    {WindowsError::OtherMachine, "is not compatible with the version of Windows you're running"},
    {WindowsError::InitFailed,
     "(DLL) initialization routine failed|DLL-Initialisierungsroutine ist fehlgeschlagen|"
     "bibliothèque de liens dynamiques (DLL) a échoué|rutina de inicialización de biblioteca de vínculos|"
     "rotina de inicialização da biblioteca de vínculo|программе инициализации библиотеки динамической|"
     "(DLL)初始化例程失败|(DLL) 初期化ルーチンの実行に失敗|DLL 초기화 루틴을 실행할 수 없습니다",
     "c0000142|-1073741502|3221225794|STATUS_DLL_INIT_FAILED"},
    {WindowsError::SideBySide,
     "side-by-side configuration is incorrect|Side-by-Side-Konfiguration ungültig|"
     "configuration côte-à-côte est incorrecte|параллельная конфигурация неправильна|并行配置不正确|"
     "サイド バイ サイド構成が正しくない",
     "c0150002|-1072365566|3222601730"},
    {WindowsError::ApplicationControl,
     "Application Control policy has blocked this file|Anwendungssteuerungsrichtlinie hat diese Datei|"
     "应用程序控制策略已阻止此文件"},
    {WindowsError::PagingFile,
     "paging file is too small|Auslagerungsdatei ist zu klein|fichier de pagination est insuffisant|"
     "archivo de paginación es demasiado pequeño|подкачки слишком мал|页面文件太小|"
     "ページング ファイルが小さすぎる|페이징 파일이 너무 작습니다",
     "", false},
    {WindowsError::AccessDenied,
     "Access is denied|Zugriff verweigert|Accès refusé|Acceso denegado|Acesso negado|Отказано в "
     "доступе|拒绝访问|"
     "アクセスが拒否されました|액세스가 거부되었습니다",
     "", false},
    // Wine's own words.
    {WindowsError::ModuleNotFound, ": Module not found.", "", false},
    {WindowsError::ProcedureNotFound, ": Procedure not found.", "", false},
    {WindowsError::BadFormat, ": Bad EXE format for", "", false},
    {WindowsError::InitFailed, ": DLL initialization failed.", "", false},
    {WindowsError::Virus, "file contains a virus", "", false},
    {WindowsError::BadSignature, "cannot verify the digital signature", "", false},
    {WindowsError::GroupPolicy, "blocked by group policy", "", false},
});

using enum Complaint;

// Source: CPython's dynload_win.c and ctypes, Windows' dialogs, and each program's own messages. The reason
// is read from the text around.
constexpr auto kShapes = std::to_array<Shape>({
    {OtherPythonDll, "", "Module use of", "%f conflicts with this version"},
    {ImportRefused, "", "DLL load failed with error code", "%w?while importing %s"},
    {ImportRefused, "", "DLL load failed while importing", "%s"},
    {ImportRefused, "", "DLL load failed"},

    {NoEntryPoint, "", "procedure entry point", "%m could not be located?in the dynamic link library %F"},
    {NoEntryPoint, "", "The ordinal", "%m could not be located?in the dynamic link library %F"},
    {NoEntryPoint, "", "Prozedureinsprungpunkt", "%m?wurde in der DLL %F"},
    {NoEntryPoint, "", "entrée de procédure",
     "%m?est introuvable dans la bibliothèque de liens dynamiques %F"},
    {NoEntryPoint, "", "punto de entrada del procedimiento", "%m?en la biblioteca de vínculos dinámicos %F"},
    {NoEntryPoint, "", "ponto de entrada do procedimento", "%m?na biblioteca de vínculo dinâmico %F"},
    {NoEntryPoint, "", "входа в процедуру", "%m?не найдена в библиотеке DLL %F"},
    {NoEntryPoint, "", "无法定位程序输入点", "%m?于动态链接库 %F"},
    {NoEntryPoint, "", "プロシージャ エントリ ポイント", "%m?がダイナミック リンク ライブラリ %F"},

    {DllAbsent, "", "Error loading", "%F which depends on %f which is missing"},
    {DllAbsent, "",
     "execution cannot proceed because|can't start because|cannot start because|nicht fortgesetzt werden, da|"
     "exécuter le code, car|continuar porque no se encontró|não pode continuar porque|"
     "система не обнаружила|由于找不到|计算机中丢失",
     "%f"},
    {DllAbsent, "%f", "が見つからないため|이(가) 없어"},
    {DllAbsent, "", "Could not load dynamic library|Could not locate", "%f"},
    {DllAbsent, "", "Library", "%f is not found or cannot be loaded"},
    {DllAbsent, "", "Unable to load any of {", "%f"},
    {DllAbsent, "", "import_dll Library", "%f?(which is needed by L%F"},
    // MSYS2 and Cygwin keep glibc's words.
    {DllAbsent, "", ".exe: error while loading shared libraries:", "%f"},

    {DllRefused, "", "Could not find module", "%Q (or one of its dependencies)"},
    {DllRefused, "", "Could not find module", "%Q. Try using the full path"},
    {DllRefused, "", "Unable to load DLL", "%Q"},
    {DllRefused, "",
     "Error loading|when trying to load|Could not load library|Cannot load library|"
     "unable to load shared object|Failed to load dynlib/dll|Error loading Python DLL",
     "%F"},
    {LoadError, "", "WinError|LoadLibrary failed with error", "%w"},
});

}  // namespace

std::span<const WindowsErrorWords> windows_errors() { return kErrors; }
std::span<const Shape> windows_shapes() { return kShapes; }

std::string_view usual_missing_dll(std::string_view name) {
  constexpr auto kUsual = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"fbgemm.dll", "libomp140.x86_64.dll"},
      {"cudnn_cnn_infer64_8.dll", "zlibwapi.dll"},
      {"cv2", "mfplat.dll"},
      {"mpi", "msmpi.dll"},
      {"ibm_db", "db2app64.dll"},
      {"c10.dll asmjit.dll _pywrap_tensorflow_internal onnxruntime_pybind11_state _greenlet _cext _path "
       "ft2font",
       "msvcp140.dll"},
  });
  const std::string lower = lowercase(name);
  const auto* row =
      std::ranges::find_if(kUsual, [&](const auto& one) { return has(tokens(one.first), lower); });
  return row == kUsual.end() ? "" : row->second;
}

}  // namespace ldwhy
