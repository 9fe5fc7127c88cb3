#include "commands/doctor/sections.hpp"
#include "loader/elf/image.hpp"

namespace ldwhy {

void add_linkage(const Binary& binary, ReportSection& section) {
  const Image* image = if_image(binary);
  if (!image) return;
  section.add(image->dynamic->rpath ? "RPATH" : "RUNPATH", image->dynamic->run_path());
  section.add("Binding", image->dynamic->binds_now ? "immediate (-z now)" : "lazy");
}

}  // namespace ldwhy
