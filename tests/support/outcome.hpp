// Results in a form that a test can compare, and that says why when it differs.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/result.hpp"

namespace spur::test {

// Message, cause and cure; or "accepted".
template <class T>
std::string refusal(const Result<T>& result) {
  return result ? "accepted" : describe(result.error());
}

template <class T>
T accepted(Result<T> result) {
  EXPECT_EQ(refusal(result), "accepted");
  return result ? std::move(*result) : T{};
}

}  // namespace spur::test
