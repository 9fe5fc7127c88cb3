// Opens the adapter that was built for one release of a host library, and says why when it cannot.
// C++17, for Linux. Link with -ldl.
//
//   const auto adapter = ldwhy::plugin::open(folder, "libadapter_", "1.9.0+cu111", {"allocate"});
//   if (adapter) return adapter.entry<void*(size_t)>("allocate")(size);
//   std::cerr << "using malloc: " << adapter.message() << '\n';
#pragma once

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ldwhy::plugin {

enum class Failure {
  none,
  unreadable_folder,
  no_such_release,  // The folder has no adapter for the host's release.
  does_not_load,    // The loader refused it: a library or a symbol is missing, or the file is damaged.
  missing_entry_point,
};

// An adapter that has been accepted stays loaded for good, since what it allocates may point into its code.
struct Adapter {
  Failure failure = Failure::none;
  std::string reason;                // Empty on success. Holds the loader's own words where it refused.
  std::string path;                  // The file that was picked, if any.
  std::vector<std::string> offered;  // The releases in the folder, oldest first.
  std::map<std::string, void*> entry_points;

  explicit operator bool() const { return !path.empty() && failure == Failure::none; }

  // Null unless the adapter was opened with this entry point.
  template <class Type>
  Type* entry(const std::string& name) const {
    const auto found = entry_points.find(name);
    return found == entry_points.end() ? nullptr : reinterpret_cast<Type*>(found->second);
  }

  // The reason and the releases on offer, as one line for a log.
  std::string message() const;
};

// "1.9.0+cu111" is a build of the release "1.9.0".
inline std::string release_of(std::string_view version) {
  return std::string(version.substr(0, version.find('+')));
}

namespace detail {

inline std::string listed(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ", ") + word;
  return text.empty() ? "none" : text;
}

inline std::vector<std::string> releases_in(const std::filesystem::path& folder, std::string_view prefix,
                                            std::error_code& error) {
  std::vector<std::string> releases;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string stem = at->path().stem().string();
    if (at->path().extension() == ".so" && stem.size() > prefix.size() &&
        std::string_view(stem).substr(0, prefix.size()) == prefix) {
      releases.push_back(stem.substr(prefix.size()));
    }
  }
  std::sort(releases.begin(), releases.end(),
            [](const auto& left, const auto& right) { return strverscmp(left.c_str(), right.c_str()) < 0; });
  return releases;
}

// Empty if none fits. conda-forge's "2.3.1.post100" is 2.3.1 repackaged, whereas "2.3.1a0" is other code.
inline std::string pick(const std::vector<std::string>& offered, const std::string& release) {
  for (const std::string& candidate : {release, release.substr(0, release.find(".post"))}) {
    if (std::find(offered.begin(), offered.end(), candidate) != offered.end()) return candidate;
  }
  return {};
}

// dlsym() alone would also accept a symbol of one of the adapter's dependencies.
inline void* own_symbol(void* handle, const std::string& name) {
  void* address = dlsym(handle, name.c_str());
  link_map* adapter = nullptr;
  Dl_info owner{};
  const bool is_own = address && dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&adapter)) == 0 &&
                      dladdr(address, &owner) != 0 && std::strcmp(owner.dli_fname, adapter->l_name) == 0;
  return is_own ? address : nullptr;
}

}  // namespace detail

inline std::string Adapter::message() const {
  return *this ? "" : reason + " (releases on offer: " + detail::listed(offered) + ")";
}

// Opens FOLDER/<prefix><release>.so. Every symbol is bound now, so a mismatch shows here and not at a later
// call.
inline Adapter open(const std::filesystem::path& folder, std::string_view prefix,
                    std::string_view host_version, const std::vector<std::string>& entry_points) {
  Adapter adapter;
  const auto fail = [&adapter](Failure failure, std::string reason) {
    adapter.failure = failure;
    adapter.reason = std::move(reason);
    adapter.entry_points.clear();
    return adapter;
  };

  // Without a slash in the path, dlopen() would search the loader's folders.
  const std::filesystem::path place = folder.empty() ? "." : folder;
  std::error_code error;
  adapter.offered = detail::releases_in(place, prefix, error);
  if (error)
    return fail(Failure::unreadable_folder, "cannot read " + place.string() + ": " + error.message());

  const std::string wanted = release_of(host_version);
  const std::string release = detail::pick(adapter.offered, wanted);
  if (release.empty()) {
    return fail(Failure::no_such_release, place.string() + " has no adapter for release " + wanted);
  }

  adapter.path = (place / (std::string(prefix) + release + ".so")).string();
  void* handle = dlopen(adapter.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    const std::string complaint = dlerror();
    const bool names_adapter = complaint.find(adapter.path) != std::string::npos;
    return fail(Failure::does_not_load, names_adapter ? complaint : adapter.path + ": " + complaint);
  }

  std::vector<std::string> missing;
  for (const std::string& name : entry_points) {
    adapter.entry_points[name] = detail::own_symbol(handle, name);
    if (!adapter.entry_points[name]) missing.push_back(name);
  }
  if (missing.empty()) return adapter;
  dlclose(handle);
  return fail(Failure::missing_entry_point, adapter.path + " does not export " + detail::listed(missing));
}

}  // namespace ldwhy::plugin
