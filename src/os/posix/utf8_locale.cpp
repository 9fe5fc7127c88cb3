#include <langinfo.h>

// libarchive converts names to the locale's character set, and in the C locale it drops those that are not
// ASCII. A static program cannot count on any other locale, so the linker sends the question here.
extern "C" char* __real_nl_langinfo(nl_item item);
extern "C" char* __wrap_nl_langinfo(nl_item item) {
  static char utf8[] = "UTF-8";
  return item == CODESET ? utf8 : __real_nl_langinfo(item);
}
