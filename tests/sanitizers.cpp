// Keeps what other libraries do out of the sanitizers' reports. Only their builds link this.
extern "C" {

const char* __lsan_default_suppressions() { return "leak:libdbus-1.so"; }

// Mesa's driver keeps a few blocks in its globals, which look lost once it is unloaded.
int dlclose(void* /*library*/) { return 0; }

#ifdef __SANITIZE_THREAD__
const char* __tsan_default_options() { return "ignore_noninstrumented_modules=1"; }

// QProcess starts a child in shared memory, after which the sanitizer would take us for the child.
int __clone(int (*run)(void*), void* stack, int flags, void* argument, ...);
int clone(int (*run)(void*), void* stack, int flags, void* argument, int* descriptor) {
  return __clone(run, stack, flags, argument, descriptor);
}
#endif
}
