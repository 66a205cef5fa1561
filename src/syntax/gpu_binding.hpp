// --gpu-bind: which of a step's GPUs on a node each task is shown.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur {

struct GpuBinding {
  enum class Method {
    kNone,
    kClosest,
    kMap,      // map_gpu:3,1*2: `values` has a GPU for each local task, and starts over when it runs out.
    kMask,     // mask_gpu:0x5,0xA: the same with a mask of GPUs.
    kPerTask,  // per_task:N: `values` is that one number.
    kSingle,   // single:N: so many tasks on each GPU.
  };

  Method method = Method::kNone;
  std::vector<std::uint64_t> values;
  bool verbose = false;
};

// [verbose,]METHOD
Result<GpuBinding> parse_gpu_binding(std::string_view text);

}  // namespace spur
