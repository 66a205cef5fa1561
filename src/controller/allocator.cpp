// The controller has gperftools' tcmalloc compiled in. Its records are made on one thread and freed on another, and
// glibc's malloc spent a third of the controller's time on that. jemalloc is as fast, but hangs under libfaketime.
#include <gperftools/malloc_extension.h>
#include <malloc.h>

// This is glibc's function for giving free memory back to the system, which tcmalloc has under another name.
int malloc_trim(std::size_t /*pad*/) noexcept {
  MallocExtension::instance()->ReleaseFreeMemory();
  return 1;
}
