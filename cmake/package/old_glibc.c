/* Debian's libelfin reads this flag of glibc 2.32. Zero is always safe: it means that there may be other threads. */
__attribute__((visibility("hidden"))) char __libc_single_threaded = 0;
