#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* How many devices the kernel has in a subsystem such as "cpu" or "drm". Negative if udev cannot tell. */
int devices_count(const char* subsystem);

#ifdef __cplusplus
}
#endif
