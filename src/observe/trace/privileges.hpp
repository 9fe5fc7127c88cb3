#pragma once

#include "observe/trace/process_view.hpp"

namespace ldwhy {

// Whether this process would gain a user, a group or capabilities by running the file, and the kernel would
// withhold them because ldwhy traces it.
bool tracing_withholds_privileges(const ProcessView& process, const std::string& file);

// For a process that has just lost them in an exec which no breakpoint announced, such as fexecve. It has run
// nothing yet, and will repeat the exec once it is let go. Returns false if that cannot be arranged.
bool repeat_exec(pid_t pid);

}  // namespace ldwhy
