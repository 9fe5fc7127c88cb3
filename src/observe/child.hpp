#pragma once

#include <string>
#include <vector>

namespace ldwhy {

struct ChildRequest {
  std::string program;                 // A path.
  std::vector<std::string> arguments;  // From argv[0].
  std::vector<std::string> variables;  // NAME=VALUE, on top of ldwhy's own; the last of a name wins.
  double seconds = 0;                  // 0 for no limit.
};

struct ChildOutcome {
  int pid = 0;
  int start_error = 0;
  int status = 0;
  int signal = 0;
  bool timed_out = false;
  bool interrupted = false;
  std::string output{};  // The end of what it printed.

  bool was_stopped() const { return timed_out || interrupted; }
  bool failed() const { return start_error != 0 || (!was_stopped() && (status != 0 || signal != 0)); }
};

// The child reads ldwhy's standard input, and all that it prints goes to ldwhy's standard error. At the time
// limit, or if ldwhy is told to stop, it is killed with all its descendants. Throws std::system_error.
ChildOutcome run_child(const ChildRequest& request);

// A private folder for a child's records, removed with the files in it.
class RecordFolder {
 public:
  RecordFolder();
  RecordFolder(const RecordFolder&) = delete;
  RecordFolder& operator=(const RecordFolder&) = delete;
  ~RecordFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace ldwhy
