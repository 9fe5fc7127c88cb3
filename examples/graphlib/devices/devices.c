#include "devices.h"

#include <libudev.h>

/* The loader names only the first symbol that it misses, and binds data before calls. With this pointer that is
   udev_unref under any linker, as in the reports about hwloc. */
static struct udev* (*volatile release)(struct udev*) = udev_unref;

int devices_count(const char* subsystem) {
  struct udev* udev = udev_new();
  if (!udev) return -1;
  int count = -1;
  struct udev_enumerate* search = udev_enumerate_new(udev);
  if (search && udev_enumerate_add_match_subsystem(search, subsystem) >= 0 &&
      udev_enumerate_scan_devices(search) >= 0) {
    struct udev_list_entry* entry;
    count = 0;
    udev_list_entry_foreach(entry, udev_enumerate_get_list_entry(search)) count++;
  }
  udev_enumerate_unref(search);
  release(udev);
  return count;
}
