#include "diagnose/hosts/release_marks.hpp"

#include "inventory/export_index.hpp"
#include "loader/elf/image.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

using enum ReleaseMark;

// The characters of `allowed` that follow the first `start` after which there are at least `shortest`.
std::string_view text_after(std::string_view bytes, std::string_view start, std::string_view allowed,
                            size_t shortest = 1) {
  constexpr size_t kLongest = 64;
  for (size_t at = find_bytes(bytes, start); at != std::string_view::npos;
       at = find_bytes(bytes, start, at + 1)) {
    const std::string_view rest = bytes.substr(at + start.size(), kLongest);
    const std::string_view text = rest.substr(0, rest.find_first_not_of(allowed));
    if (text.size() >= shortest) return text;
  }
  return {};
}

// 3.1 of 3.1.2.
std::string first_numbers(std::string_view release, size_t count) {
  const auto parts = tokens(release, ".");
  return join({parts.begin(), parts.begin() + static_cast<ptrdiff_t>(std::min(count, parts.size()))}, ".");
}

class MarkReader {
 public:
  explicit MarkReader(const Image& image) : image_(image), wide_(image.header->wide) {}

  HostRelease of_plugin(ReleaseMark mark) const {
    switch (mark) {
      case Apache: return apache_module();
      case Lua: return lua_by_imports();
      case Nginx: return nginx_module();
      case Node: return node_addon();
      case Perl: return {first_numbers(imports("Perl_xs_handshake") ? perl_api() : "", 2)};
      case Php: return php_build();
      case Postgres: return postgres_magic();
      case Qt: return qt_metadata();
      case Ruby: return ruby_by_library();
      case None: break;
    }
    return {};
  }

  HostRelease of_host(ReleaseMark mark) const {
    switch (mark) {
      case Apache: return exports(image_, "core_module") ? apache_module() : HostRelease();
      case Lua: return {exports(image_, "lua_pushnil") ? major_and_minor("Lua 5.", "5.") : ""};
      case Nginx: return exports(image_, "ngx_core_module") ? nginx_module() : HostRelease();
      case Node: return {exports(image_, "node_module_register") ? major_and_minor(kNodeEntry, "") : ""};
      case Perl: return exported_numbers({{"PL_revision", 0}, {"PL_version", 0}}, 1);
      case Php: return exports(image_, "zend_register_functions") ? php_build() : HostRelease();
      case Postgres: return exports(image_, "CurrentMemoryContext") ? postgres_banner() : HostRelease();
      case Qt: return qt_core();
      case Ruby: return exported_numbers({{"ruby_api_version", 0}, {"ruby_api_version", 4}}, 4);
      case None: break;
    }
    return {};
  }

 private:
  static constexpr std::string_view kNodeEntry = "node_register_module_v";

  std::string_view constants() const { return image_.section(".rodata"); }
  Bytes section(std::string_view name) const { return Bytes(image_.section(name), image_.header->order); }
  bool imports(std::string_view name) const { return imports_any(image_, {name}); }
  uint64_t word_size() const { return image_.header->word_size(); }

  std::string major_and_minor(std::string_view start, std::string_view major) const {
    const std::string_view minor = text_after(constants(), start, kDigits);
    return minor.empty() ? "" : format("{}{}", major, minor);
  }

  Bytes exported_data(std::string_view name) const {
    const auto index = image_.dynamic->find_export(HashedName(name));
    return index ? image_.elf->at_address(image_.dynamic->symbols.at(*index).value, "st_value") : Bytes();
  }

  HostRelease exported_numbers(std::initializer_list<std::pair<const char*, uint64_t>> places,
                               int size) const {
    Strings numbers;
    for (const auto& [name, offset] : places) {
      const Bytes data = exported_data(name);
      numbers.push_back(std::to_string(size == 1 ? data.u8(offset, name) : data.u32(offset, name)));
    }
    return {join(numbers, ".")};
  }

  template <class Read>
  HostRelease first_module(const Read& read) const {
    HostRelease release;
    image_.for_each_export([&](const Definition& symbol) {
      if (!release && !symbol.is_function && symbol.name.ends_with("_module"))
        release = unless_damaged([&] { return read(exported_data(symbol.name)); });
    });
    return release;
  }

  // struct module starts with a date, a minor number and an index of -1.
  HostRelease apache_module() const {
    return first_module([](const Bytes& module) {
      return HostRelease{
          module.u32(8, "module_index") == UINT32_MAX ? std::to_string(module.u32(0, "version")) : ""};
    });
  }

  // ngx_module_t starts with two indexes of -1, and its sixth word is the release.
  HostRelease nginx_module() const {
    HostRelease release = first_module([&](const Bytes& module) {
      const uint64_t number = module.word(5 * word_size(), wide_, "version");
      if (module.u32(0, "ctx_index") != UINT32_MAX || number / 1000000 != 1) return HostRelease();
      return HostRelease{format("1.{}.{}", number / 1000 % 1000, number % 1000)};
    });
    constexpr size_t kShortestSignature = 24;
    const std::string_view sizes = wide_ ? "8,4," : "4,4,";
    if (const auto rest = text_after(constants(), sizes, "01248,", kShortestSignature); !rest.empty())
      release.build = format("signature {}{}", sizes, rest);
    return release;
  }

  // API20220829,NTS. A Zend extension's number has one more digit in front.
  HostRelease php_build() const {
    constexpr size_t kDate = 8;
    for (const std::string_view start : {"API20", "API420", "API320"}) {
      const auto parts = split(text_after(constants(), start, "0123456789,NTSdebug", kDate + 1), ",");
      if (parts.size() > 1 && parts[0].size() == kDate - 2)
        return {format("20{}", parts[0]), join({parts.begin() + 1, parts.end()}, ", ")};
    }
    return {};
  }

  // Pg_magic_struct: its size, the release, and three limits. No name leads to it.
  HostRelease postgres_magic() const {
    for (const char* name : {".rodata", ".data.rel.ro", ".data"}) {
      const Bytes data = section(name);
      for (uint64_t at = 0; data.holds(at, 20); at += 4) {
        const auto field = [&](uint64_t index) { return data.u32(at + 4 * index, "Pg_magic_struct"); };
        const uint32_t release = field(1);
        if (field(0) < 20 || field(0) > 128 || field(3) != 32 || field(4) < 64 || field(4) > 1024 ||
            field(2) < 8 || field(2) > 1024 || release < 802 || release > 9900)
          continue;
        if (release < 1000) return {format("{}.{}", release / 100, release % 100)};
        if (release % 100 == 0) return {std::to_string(release / 100)};
      }
    }
    return {};
  }

  HostRelease postgres_banner() const {
    const std::string_view release = text_after(constants(), "postgres (PostgreSQL) ", "0123456789.");
    return {first_numbers(release, release.starts_with("9.") || release.starts_with("8.") ? 2 : 1)};
  }

  // An addon for Node-API suits every release. Any other has the number in its entry point's name, or at the
  // start of the node_module that its constructor registers.
  HostRelease node_addon() const {
    std::string named;
    image_.for_each_export([&](const Definition& symbol) {
      if (symbol.name.starts_with(kNodeEntry)) named = symbol.name.substr(kNodeEntry.size());
    });
    if (!named.empty() || !imports("node_module_register")) return {named};
    const Bytes data = section(".data");
    Strings numbers;
    for (uint64_t at = 0; data.holds(at, 8 + 7 * word_size()); at += word_size()) {
      const auto pointer = [&](uint64_t index) {
        return data.word(at + 8 + index * word_size(), wide_, "node_module");
      };
      const uint32_t number = data.u32(at, "nm_version");
      // The linker may or may not leave addresses in the two names, but it treats them alike.
      if (number >= 46 && number < 256 && data.u32(at + 4, "nm_flags") == 0 && pointer(0) == 0 &&
          (pointer(1) == 0) == (pointer(4) == 0) && (pointer(2) == 0 || pointer(3) == 0) && pointer(5) == 0 &&
          pointer(6) == 0)
        add_once(numbers, std::to_string(number));
    }
    return {numbers.size() == 1 ? numbers[0] : ""};
  }

  // After the mark come the format of the metadata, and Qt's major and minor release.
  HostRelease qt_metadata() const {
    for (const auto& [name, mark] : {std::pair(".note.qt.metadata", std::string_view("qt-project!\0", 12)),
                                     {".qtmetadata", "QTMETADATA !"}}) {
      const Bytes data = section(name);
      if (const size_t at = find_bytes(data.view(), mark); at != std::string_view::npos) {
        return {format("{}.{}", unsigned{data.u8(at + mark.size() + 1, name)},
                       unsigned{data.u8(at + mark.size() + 2, name)})};
      }
    }
    return {};
  }

  HostRelease qt_core() const {
    std::string_view newest;
    if (!matches_glob("libQt?Core*", image_.own_name())) return {};
    for (const std::string_view version : image_.versions()) {
      if (matches_glob("Qt_?.*[0-9]", version) && compare_naturally(version.substr(3), newest) > 0)
        newest = version.substr(3);
    }
    return {first_numbers(newest, 2)};
  }

  std::string perl_api() const {
    const std::string_view rest = text_after(constants(), "v5.", "0123456789.", 4);
    return rest.empty() ? "" : format("5.{}", rest);
  }

  HostRelease ruby_by_library() const {
    for (const std::string_view name : image_.needs()) {
      const size_t at = name.find(".so.");
      if (name.starts_with("libruby") && at != std::string_view::npos && has(name.substr(at + 4), '.'))
        return {first_numbers(name.substr(at + 4), 2)};
    }
    return {};
  }

  // Macros hide these, so nearly every module of those releases uses one.
  HostRelease lua_by_imports() const {
    if (imports_any(image_, {"lua_newuserdatauv", "lua_setiuservalue", "lua_getiuservalue"})) return {"5.4"};
    const bool is_first =
        imports_any(image_, {"luaL_register", "lua_objlen", "lua_call", "lua_pcall", "lua_tointeger",
                             "lua_tonumber", "lua_setfenv", "lua_getfenv"});
    return {is_first ? "5.1" : ""};
  }

  const Image& image_;
  bool wide_;
};

template <class Read>
HostRelease read_mark(const Binary& binary, const Read& read) {
  const auto* image = dynamic_cast<const Image*>(&binary);
  return image && image->dynamic ? unless_damaged([&] { return read(MarkReader(*image)); }) : HostRelease();
}

}  // namespace

HostRelease release_built_for(ReleaseMark mark, const Binary& plugin) {
  return read_mark(plugin, [&](const MarkReader& reader) { return reader.of_plugin(mark); });
}

HostRelease release_of_host(ReleaseMark mark, const Binary& file) {
  return read_mark(file, [&](const MarkReader& reader) { return reader.of_host(mark); });
}

bool takes_plugin(ReleaseMark mark, const HostRelease& host, const HostRelease& plugin) {
  if (!host || !plugin) return true;
  if (mark == Qt)
    return host.number[0] == plugin.number[0] && compare_naturally(host.number, plugin.number) >= 0;
  return host.number == plugin.number &&
         (host.build == plugin.build || host.build.empty() || plugin.build.empty());
}

std::string release_as_written(ReleaseMark mark, const HostRelease& release, const HostRelease& other) {
  const std::string_view known = release_with_interface(mark, release.number);
  if (mark == Php || mark == Node || mark == Apache) {
    const char* term = mark == Php ? "API" : mark == Node ? "NODE_MODULE_VERSION" : "MODULE_MAGIC_NUMBER";
    return format("{}({} {}{}{})", known.empty() ? "" : format("{} ", known), term, release.number,
                  release.build.empty() ? "" : ", ", release.build);
  }
  return release.number == other.number ? format("{} ({})", release.number, release.build) : release.number;
}

}  // namespace ldwhy
