#include "cli/program.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cli/command.hpp"

namespace spur::cli {

void run_and_exit(const Command& command, const Invocation& invocation) {
  // The heap of any further thread would otherwise grow by a system call for each page. Setting that ends the C
  // library's own raising of the sizes from which a block gets a mapping to itself, and from which free memory is given
  // back. A stream's buffers would then be faulted in again and again.
  ::mallopt(M_TOP_PAD, 1 << 20);
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 8 << 20);
  const Result<int> status = command.run(invocation);
  if (!status) print_error(invocation, status.error());
  // Static destructors would only free memory, at the price of a page fault for each part of the program that has one.
  std::fflush(nullptr);
  std::_Exit(status.value_or(1));
}

void run_and_exit(const Command& command, int argc, char** argv) {
  run_and_exit(command, {std::string(command.name), false, {argv + std::min(argc, 1), argv + argc}});
}

}  // namespace spur::cli
