// A job's output for scripts: {"job": "12_3", "text": "a line\n"} for each line, as soon as that is whole.
#pragma once

#include <string>
#include <string_view>

namespace spur::cli {

class JsonLines {
 public:
  explicit JsonLines(std::string job) : job_(std::move(job)) {}

  // These return what there is to print. A very long line comes in parts, and only the last has the line's end.
  std::string add(std::string_view data);
  std::string finish();

 private:
  std::string object_of(std::string_view text) const;

  std::string job_;
  std::string unfinished_;
};

}  // namespace spur::cli
