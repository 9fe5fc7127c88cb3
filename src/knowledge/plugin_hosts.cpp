#include "knowledge/plugin_hosts.hpp"

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: the code with which each host opens an extension, and the folders of its own installer and of
// Debian's and Fedora's packages.
constexpr auto kHosts = std::to_array<PluginHost>({
    {.name = "PostgreSQL",
     .program = "postgresql",
     .entry_points = "Pg_magic_func _PG_init pg_finfo_*",
     .required_export = "Pg_magic_func",
     .programs = "postgres",
     .homes = "lib/postgresql/*/bin lib64/pgsql/postgresql-*/bin pgsql*/bin libexec/postgresql*",
     .signature = "CurrentMemoryContext",
     .has_open_api = true,
     .shares_symbols = true,
     .mark = ReleaseMark::Postgres,
     .rebuild = "make clean && make install"},
    {.name = "nginx",
     .program = "nginx",
     .entry_points = "ngx_modules",
     .programs = "nginx nginx-debug openresty angie tengine",
     .homes = "nginx/sbin openresty/nginx/sbin",
     .signature = "ngx_cycle",
     .api = "ngx_*",
     .has_open_api = true,
     .shares_symbols = true,
     .mark = ReleaseMark::Nginx,
     .list = ModuleList::Nginx,
     .load_line = "load_module %p;",
     .rebuild = "./configure --with-compat --add-dynamic-module=MODULE && make modules"},
    {.name = "PHP",
     .program = "php",
     .entry_points = "zend_extension_entry",
     .common_entry_points = "get_module",
     .programs = "php php[0-9]* php-fpm* php-cgi* zts-php lsphp*",
     .signature = "zend_register_functions",
     .api = "zend_* _zend_* php_* _emalloc* _efree* zval_* executor_globals* display_ini_entries",
     .has_open_api = true,
     .binding = BindTime::ByBuild,
     .shares_symbols = true,
     .mark = ReleaseMark::Php,
     .list = ModuleList::Php,
     .load_line = "extension=%s",
     .rebuild = "phpize --clean && phpize && ./configure && make install"},
    {.name = "Apache",
     .program = "apache",
     .common_entry_points = "%s_module",
     .programs = "apache2 httpd httpd-*",
     .homes = "apache2/bin",
     .signature = "ap_run_handler",
     .api = "ap_* apr_*",
     .has_open_api = true,
     .shares_symbols = true,
     .mark = ReleaseMark::Apache,
     .list = ModuleList::Apache,
     .load_line = "LoadModule %s_module %p",
     .rebuild = "apxs -i -c SOURCE"},
    {.name = "Node.js",
     .program = "node",
     .entry_points = "napi_register_module_v1 node_register_module_v*",
     .places = "*.node",
     .programs = "node nodejs node-[0-9]*",
     .signature = "napi_module_register",
     .api = "napi_* node_api_* node_module_register uv_* _ZN2v8* _ZNK2v8* _ZN4node* _ZNK4node* _ZTVN2v8* "
            "_ZTVN4node*",
     .has_open_api = true,
     .binding = BindTime::Lazy,
     .mark = ReleaseMark::Node,
     .rebuild = "npm rebuild"},
    {.name = "Java",
     .program = "java",
     .entry_points = "JNI_OnLoad Agent_OnLoad Agent_OnAttach Java_*",
     .programs = "java",
     .homes = "lib/jvm/default-java/bin lib/jvm/*/bin lib64/jvm/*/bin java/*/bin",
     .core = "lib/server/libjvm.so lib/*/server/libjvm.so jre/lib/*/server/libjvm.so lib/*/libjvm.so",
     .libraries = "libjvm.so libjava.so libjawt.so libjli.so libverify.so libawt*.so",
     .api = "JNI_* JVM_* JNU_* JAWT_* jio_*",
     .binding = BindTime::Lazy},
    {.name = "Ruby",
     .program = "ruby",
     .common_entry_points = "Init_%s Init_*",
     .programs = "ruby ruby[0-9]*",
     .module_trees = "lib*/ruby lib*/gems lib/*/ruby lib/*/rubygems-integration",
     .signature = "rb_define_method",
     .api = "rb_* ruby_* rbimpl_* st_* onig*",
     .binding = BindTime::Lazy,
     .shares_symbols = true,
     .mark = ReleaseMark::Ruby,
     .load_line = "require '%s'",
     .rebuild = "gem pristine --extensions"},
    {.name = "Perl",
     .program = "perl",
     .common_entry_points = "boot_%s boot_*__%s",
     .programs = "perl perl5*",
     .module_trees = "lib*/perl5 lib/*/perl lib/*/perl5",
     .signature = "Perl_newXS",
     .api = "Perl_* PL_* PerlIO* perl_*",
     .binding = BindTime::Lazy,
     .shares_symbols = true,
     .mark = ReleaseMark::Perl,
     .rebuild = "perl Makefile.PL && make -B install"},
    {.name = "R",
     .program = "R",
     .entry_points = "R_init_%s",
     .places = "*/libs/*.so",
     .programs = "R",
     .homes = "bin/exec lib/R/bin/exec lib64/R/bin/exec R/*/lib/R/bin/exec",
     .core = "lib/libR.so",
     .libraries = "libR.so libRblas.so libRlapack.so libjvm.so",
     .signature = "Rf_allocVector",
     .api = "Rf_* R_NilValue R_chk_* R_registerRoutines Rprintf",
     .has_open_api = true,
     .rebuild = "Rscript -e 'update.packages(checkBuilt = TRUE, ask = FALSE)'"},
    {.name = "Lua",
     .program = "lua",
     .entry_points = "luaopen_%s luaopen_*_%s",
     .common_entry_points = "luaopen_*",
     .programs = "lua lua5* lua-5* luajit*",
     .signature = "lua_pushnil",
     .api = "lua_* luaL_*",
     .has_variants = true,
     .mark = ReleaseMark::Lua,
     .rebuild = "luarocks make"},
    {.name = "Qt",
     .program = "qt",
     .entry_points = "qt_plugin_query_metadata qt_plugin_query_metadata_v2",
     .core = "lib/libQt?Core.so.? lib64/libQt?Core.so.? libQt?Core.so.?",
     .libraries = "libQt?Core.so.? libQt?Gui.so.? libQt?Widgets.so.?",
     .binding = BindTime::Lazy,
     .mark = ReleaseMark::Qt},
    {.name = "Emacs",
     .program = "emacs",
     .entry_points = "emacs_module_init",
     .required_export = "plugin_is_GPL_compatible",
     .programs = "emacs emacs-*",
     .binding = BindTime::Lazy},

    {.name = "GCC",
     .program = "gcc",
     .common_entry_points = "plugin_init",
     .required_export = "plugin_is_GPL_compatible",
     .programs = "cc1plus cc1 lto1 f951",
     .homes = "lib/gcc/*/* libexec/gcc/*/*",
     .api = "register_callback plugin_default_version_check",
     .has_open_api = true,
     .has_variants = true,
     .shares_symbols = true},
    {.name = "Erlang",
     .program = "erlang",
     .common_entry_points = "nif_init driver_init",
     .programs = "beam.smp",
     .homes = "erts-*/bin lib*/erlang/erts-*/bin",
     .signature = "enif_alloc",
     .api = "enif_* driver_* erl_drv_* set_port_control_flags",
     .has_open_api = true},
    {.name = "Octave",
     .program = "octave",
     .places = "*.oct *.mex",
     .programs = "octave-cli*",
     .api = "_ZN6octave* _ZN*octave_* mex* mx*",
     .has_open_api = true,
     .shares_symbols = true},
    {.name = "Xorg",
     .program = "xorg",
     .entry_points = "%sModuleData",
     .common_entry_points = "*ModuleData",
     .programs = "Xorg",
     .homes = "lib/xorg libexec",
     .module_trees = "lib*/xorg/modules",
     .signature = "xf86AddDriver",
     .api = "xf86* dix*",
     .has_open_api = true,
     .binding = BindTime::Lazy,
     .shares_symbols = true},
    // Any program in these languages holds the runtime, and the libraries that it was linked with.
    {.name = "an OCaml program",
     .program = "ocaml",
     .entry_points = "caml_plugin_header",
     .places = "*/dll*.so",
     .api = "caml_* Caml_state uerror unix_error",
     .has_open_api = true,
     .shares_symbols = true},
    {.name = "a Haskell program",
     .program = "ghc",
     .places = "*/libHS*.so",
     .signature = "hs_init",
     .api = "stg_*",
     .has_open_api = true},
    {.name = "a program with its own main function or scanner",
     .program = "main",
     .places = "*/libgo.so* */libf2c.so* */libfl.so* */liby.so* */libsystemc*.so*",
     .api = "main.main __go_init_main MAIN__ sc_main yylex yyparse"},
    {.name = "a debugger", .program = "gdb", .entry_points = "td_ta_new", .api = "ps_*"},
    {.name = "bash",
     .program = "bash",
     .common_entry_points = "%s_struct",
     .programs = "bash",
     .api = "builtin_* internal_getopt no_options make_builtin_argv",
     .has_open_api = true,
     .binding = BindTime::Lazy},
    {.name = "Tcl",
     .program = "tclsh",
     .common_entry_points = "[A-Z]*_Init",
     .index_file = "pkgIndex.tcl",
     .signature = "Tcl_CreateInterp",
     .api = "Tcl_* Tcl[A-Zp]* Tk_* Tk[A-Zp]* tcl[A-Z]* tk[A-Z]*",
     .shares_symbols = true},
    {.name = "MariaDB", .program = "mariadb", .older_name = "mysql"},
    {.name = "OpenLDAP", .program = "slapd", .older_name = "ldap"},
});

}  // namespace

constinit const std::span<const PluginHost> kPluginHosts = kHosts;

const PluginHost* plugin_host_run_as(std::string_view program) {
  const auto* host = std::ranges::find_if(
      kHosts, [&](const PluginHost& row) { return matches_any_glob(row.programs, base_name(program)); });
  return host == kHosts.end() ? nullptr : host;
}

std::string_view release_with_interface(ReleaseMark mark, std::string_view number) {
  // Source: Zend/zend_modules.h, Node's abi_version_registry.json, and ap_mmn.h.
  const auto pairs =
      tokens(mark == ReleaseMark::Php
                 ? "20131226 5.6 20151012 7.0 20160303 7.1 20170718 7.2 20180731 7.3 20190902 7.4 "
                   "20200930 8.0 20210902 8.1 20220829 8.2 20230831 8.3 20240924 8.4 20250925 8.5"
             : mark == ReleaseMark::Node
                 ? "57 8 64 10 72 12 83 14 93 16 102 17 108 18 111 19 115 20 120 21 127 22 131 23 "
                   "137 24 141 25"
                 : "20051115 2.2 20120211 2.4");
  for (size_t i = 0; i < pairs.size(); i += 2) {
    if (pairs[i] == number) return pairs[i + 1];
  }
  return {};
}

std::string_view plugin_name(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.substr(0, name.find('.')).substr(name.starts_with("mod_") ? 4 : 0);
}

std::string line_to_load(const PluginHost& host, std::string_view plugin) {
  return replace_all(replace_all(host.load_line, "%s", plugin_name(plugin)), "%p", plugin);
}

}  // namespace ldwhy
