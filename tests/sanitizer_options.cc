// Linked into a sanitized ldwhy, since the tests run it with an empty environment. A finding aborts, so that
// it cannot pass for exit status 1, which many tests expect. Memory that is left to the kernel is no finding.
extern "C" {
const char* __asan_default_options() { return "abort_on_error=1:detect_leaks=0:verify_asan_link_order=0"; }
const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }
const char* __tsan_default_options() { return "abort_on_error=1:halt_on_error=1"; }
}
