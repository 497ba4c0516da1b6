// Keeps two other libraries' leaks at exit out of the leak checker's report.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

const char* __lsan_default_suppressions() { return "leak:libdbus-1.so"; }

// Mesa's driver keeps a few blocks in its globals, which look lost once it is unloaded.
int dlclose(void* /*library*/) { return 0; }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
