#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// ldwhy's own process, and the machine that it runs on.
namespace ldwhy {

struct RunningKernel {
  std::string name, release, machine, host;
};

RunningKernel describe_kernel();
uint64_t own_page_size();
uint32_t own_user();
uint32_t own_group();
int own_process_id();
std::string own_program();  // A link that leads to it.

std::optional<std::string_view> own_variable(const char* name);
void set_own_variable(const char* name, const char* value);
// NAME=VALUE, in ldwhy's own order. Each setting in turn replaces its name's entry; a bare NAME removes it.
std::vector<std::string> own_environment(const std::vector<std::string>& settings = {});

// False if that parent has gone already.
bool die_with_parent(int parent);
// For the programs started from now on.
void allow_stack_of(uint64_t bytes);
// A limit on file sizes then fails a write, as a full disk does.
void survive_file_size_limit();

}  // namespace ldwhy
