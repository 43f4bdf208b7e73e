// A shared AddressSanitizer refuses to start behind another library. The launcher can tell it not to only for the
// program that it starts itself; this does so for the children.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() { return "verify_asan_link_order=0"; }
