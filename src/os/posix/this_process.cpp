#include "os/this_process.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "os/arguments.hpp"

namespace ldwhy {

std::vector<std::string> own_arguments(int count, char** words) { return {words + 1, words + count}; }

std::string with_usual_name(std::string setting) { return setting; }

RunningKernel describe_kernel() {
  utsname names{};
  uname(&names);
  return {names.sysname, names.release, names.machine, names.nodename};
}

uint64_t own_page_size() { return static_cast<uint64_t>(getpagesize()); }
uint32_t own_user() { return getuid(); }
uint32_t own_group() { return getgid(); }
int own_process_id() { return getpid(); }
std::string own_program() { return "/proc/self/exe"; }

std::optional<std::string_view> own_variable(const char* name) {
  if (const char* value = std::getenv(name)) return value;
  return std::nullopt;
}

void set_own_variable(const char* name, const char* value) { setenv(name, value, 1); }

std::vector<std::string> own_environment(const std::vector<std::string>& settings) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry; ++entry) environment.emplace_back(*entry);
  for (const std::string& setting : settings) apply_setting(environment, setting);
  return environment;
}

bool die_with_parent(int parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return getppid() == parent;
}

void allow_stack_of(uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

}  // namespace ldwhy
