#pragma once

#include "diagnose/unjudged_files.hpp"

// Which system a file is meant for, by where it lies.
namespace ldwhy {

// A file for Windows that has the name or the place of one for Linux, so that ld.so will be given it.
bool is_wanted_on_linux(const HostKnowledge& knowledge, const std::string& path, const Binary& binary);

// Has the Windows files of a scan judged, unless they lie as data. Among them, the files of other systems do.
void sort_out_windows_files(const HostKnowledge& knowledge, std::vector<ScanInput>& inputs,
                            const ScanSettings& settings, std::vector<Candidate>& candidates);

}  // namespace ldwhy
