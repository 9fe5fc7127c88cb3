#include "knowledge/host_messages.hpp"

#include <array>

#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: the strings of each host in Debian 12. Every kind of quote is written as '.
constexpr auto kWords = std::to_array<HostWords>({
    {"nginx", "dlopen() ", "failed"},
    {"nginx", "dlsym() ", "failed"},
    {"PHP", "Unable to load dynamic library"},
    {"PHP", "Failed loading Zend extension"},
    {"Apache", "Cannot load ", "into server"},
    {"Apache", "Can't locate API module structure"},
    {"PostgreSQL", "could not load library "},
    {"R", "unable to load shared object"},
    {"Lua", "error loading module"},
    {"Perl", "Can't load ", "for module"},
    {"Ruby", "require':"},
    {"Ruby", "require_relative':"},
    {"Ruby", "LoadError:"},
    {"GStreamer", "Failed to load plugin"},
    {"Qt", "Cannot load library"},
});

// Source: the exports of each module. The host, the names, and the module.
constexpr auto kSuppliers = std::to_array<std::array<std::string_view, 3>>({
    {"nginx", "ndk_*", "ndk_http_module.so"},
    {"nginx", "ngx_stream_lua_*", "ngx_stream_lua_module.so"},
    {"nginx", "ngx_stream_*", "ngx_stream_module.so"},
    {"nginx", "ngx_mail_*", "ngx_mail_module.so"},
    {"nginx", "ngx_http_lua_*", "ngx_http_lua_module.so"},
    {"PHP", "igbinary_*", "igbinary.so"},
    {"PHP", "php_msgpack_* msgpack_*serialize_*", "msgpack.so"},
    {"PHP", "php_json_*", "json.so"},
    {"PHP", "pdo_* php_pdo_*", "pdo.so"},
    {"PHP", "mysqlnd_* _mysqlnd_*", "mysqlnd.so"},
    {"PHP", "php_session_* ps_globals*", "session.so"},
    {"PHP", "dom_* php_dom_*", "dom.so"},
    {"PHP", "apc_*", "apcu.so"},
    {"PHP", "php_persistent_handle_* php_resource_factory_*", "raphf.so"},
    {"PHP", "socket_ce socket_import_file_descriptor php_sockets_*", "sockets.so"},
    {"PHP", "php_iconv_*", "iconv.so"},
    {"Apache", "ap_proxy_* proxy_hook_* proxy_run_* proxy_module", "mod_proxy.so"},
    {"Apache", "dav_*", "mod_dav.so"},
    {"Apache", "ap_cache_* cache_hook_* cache_run_*", "mod_cache.so"},
    {"Apache", "ap_hook_session_* ap_run_session_* session_module", "mod_session.so"},
});

}  // namespace

std::span<const HostWords> words_of_hosts() { return kWords; }

std::string_view module_that_defines(std::string_view host, std::string_view symbol) {
  for (const auto& [of_host, names, module] : kSuppliers) {
    if (of_host == host && matches_any_glob(names, symbol)) return module;
  }
  return {};
}

}  // namespace ldwhy
