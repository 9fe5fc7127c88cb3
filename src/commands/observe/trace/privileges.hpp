#pragma once

#include "commands/observe/trace/process_view.hpp"

namespace ldwhy {

// Whether this process would gain a user, a group or capabilities by running the file, and the kernel would
// withhold them because ldwhy traces it.
bool tracing_withholds_privileges(const ProcessView& process, const std::string& file);

}  // namespace ldwhy
