// Readers that are too small for a fuzzer each.
#include "commands/doctor/redactor.hpp"
#include "commands/link_run/launch.hpp"
#include "commands/observe/journal.hpp"
#include "commands/packages/bundles/jar.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "files/glob.hpp"
#include "formats/appimage.hpp"
#include "formats/signatures.hpp"
#include "inventory/cmake_exports.hpp"
#include "inventory/system/databases.hpp"
#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "machine.hpp"
#include "members.hpp"
#include "port/syntax/printf.hpp"
#include "report/baseline.hpp"
#include "support/windows_glob.hpp"
#include "support/windows_shell.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"
#include "symbols/difference.hpp"
#include "symbols/microsoft_names.hpp"
#include "symbols/symbol_key.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

void read_symbols(std::string_view text) {
  const auto [wanted, offered] = cut(text);
  demangle(wanted);
  demangle_name_only(wanted);
  qualified_name(wanted);
  symbol_key(wanted);
  touch(name_family(wanted));
  touch(without_call_decoration(wanted));
  WantedName(wanted).difference(offered);
}

void read_patterns(std::string_view text) {
  const auto [pattern, name] = cut(text);
  matches_windows_glob(pattern, name);
  require(!has(windows_command({std::string(pattern), std::string(name)}), '\n'));
  MemoryTree files;
  add_as_each(files, "", {"/a/a", "/a/b", "/b/a", "/c/.a"});
  matching_paths(files, "/", pattern);
}

void read_module_lists(std::string_view text) {
  static const std::string host =
      program({.soname = "",
               .exports = {{"ngx_cycle"}, {"zend_register_functions"}, {"ap_run_handler"}},
               .constants = {"--conf-path=/web/main.conf", "--prefix=/web", "HTTPD_ROOT=\"/web\"",
                             "SERVER_CONFIG_FILE=\"main.conf\"", "/web/conf.d", "/web/20220829"}});
  MemoryTree files;
  add_as_each(files, host, {"/web/bin/host"});
  const Machine machine(files, text, {"/web/main.conf", "/web/conf.d/10-a.ini"});
  const CheckSettings settings;
  const HostKnowledge knowledge(machine.inventory, settings);
  for (const char* name : {"nginx", "php", "httpd"}) {
    for (const ListedModule& module :
         modules_listed_for(knowledge, *plugin_host_run_as(name), "/web/bin/host"))
      require(!module.address.empty());
  }
}

// It serves as its own response file, and as what libtool has written.
void read_link(std::string_view text) {
  using namespace linking;
  MemoryTree files;
  add_as_each(files, cut(text).second, {"/more.rsp", "/liba.la"});
  const Strings words = split_response_file(cut(text).first);
  if (words.empty()) return;
  const Launch launch = read_launch(files, words);
  if (launch.work == Launch::Work::Link) allow_refusal([&] { products_of(files, launch); });
  put_together(launch.words, launch.tool != Launch::Tool::Linker);
  for (const PassedWord& word : launch.words) touch(LinkerOption(word.text).value.value_or(""));
}

void read_heads(std::string_view bytes) {
  identify_foreign_code(bytes);
  starts_like_machine_code(bytes);
  is_appimage_file("a.AppImage", bytes);
  is_compressed(bytes);
  is_lfs_pointer(bytes);
  is_linker_script(bytes);
  is_text(bytes);
}

void read_jar(std::string_view bytes) {
  require_contained_members(bytes.size(), [&](Unpacker& unpacker) {
    const MemoryTree system;
    OpenPackage package{
        .archive = "a.zip", .files = std::make_shared<PackageTree>(system), .members = {"/a.jar"}};
    add_as_each(*package.files, bytes, package.members);
    unpack_jars(unpacker, package);
    for (const Jar& jar : package.jars) {
      for (const std::string& path : jar.natives) require(path.starts_with("/a.jar/"));
    }
    return Members();
  });
}

void read_texts(std::string_view text) {
  MemoryTree files;
  add_as_each(files, text, {"/etc/os-release", "/a.cmake"});
  distribution_of(files);
  find_in_cmake_exports(files, {"/a.cmake"}, "/lib/liba.a", "udev");
  read_journal(records_of(text));
  port::printf_codes(text);
  parse_capability(text);
  capability_of_product(text);
  if (is_driver_release(text)) newest_cuda_of_driver(text);
}

void read_private_text(std::string_view text) {
  redacted(text);
  require(!has(without_accounts(text), '@'));
  describe_channel(text);
}

void read_baseline(std::string_view text) {
  allow_refusal([&] { return Baseline(text, "baseline"); });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Readers readers{
      {"symbols", read_symbols}, {"patterns", read_patterns},    {"modules", read_module_lists},
      {"link", read_link},       {"head", read_heads},           {"jar", read_jar},
      {"text", read_texts},      {"private", read_private_text}, {"baseline", read_baseline}};
  return dispatch(text_of(data, size), readers);
}
