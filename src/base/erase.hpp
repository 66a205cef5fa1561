// This is std::erase_if for lists that it does not take, such as protobuf's repeated fields.
#pragma once

#include <algorithm>

namespace spur {

template <class List, class Test>
void erase_where(List& list, Test passes) {
  list.erase(std::remove_if(list.begin(), list.end(), passes), list.end());
}

}  // namespace spur
