#include "commands/doctor/sections.hpp"
#include "loader/elf/image.hpp"

namespace ldwhy {

void add_run_path(const Binary& binary, ReportSection& section) {
  if (const Image* image = if_image(binary))
    section.add(image->dynamic->rpath ? "RPATH" : "RUNPATH", std::string(image->dynamic->run_path()));
}

void add_binding_mode(const Binary& binary, ReportSection& section) {
  if (const Image* image = if_image(binary))
    section.add("Binding", image->dynamic->binds_now ? "immediate (-z now)" : "lazy");
}

}  // namespace ldwhy
