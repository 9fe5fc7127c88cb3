#pragma once

#include "commands/observe/recorded_process.hpp"
#include "commands/observe/trace/process_view.hpp"

namespace ldwhy {

// The folder and the variables with which this process would start a program now, or has just started one.
RecordedProcess describe_setting(pid_t pid);
// By the name under which it was started, since a Python finds its environment by that.
std::string name_of_program(const ProcessView& process);
// For `ld.so [OPTION...] PROGRAM`. Returns false if the loader is only asked a question, as by ldd.
bool adopt_loader_arguments(const std::vector<std::string>& arguments, RecordedProcess& process);

}  // namespace ldwhy
