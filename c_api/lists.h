// Reading a list inside a handle, for functions that give neutral values in place of errors.

#ifndef UNIGRAD_C_API_LISTS_H_
#define UNIGRAD_C_API_LISTS_H_

#include <cstdint>
#include <vector>

namespace ug::c {

// -1 if `owner` is null.
template <typename Owner, typename T>
int32_t Count(const Owner* owner, std::vector<T> Owner::*list) {
  return owner != nullptr ? static_cast<int32_t>((owner->*list).size()) : -1;
}

// Null if `owner` is, or if the index is out of range.
template <typename Owner, typename T>
const T* At(const Owner* owner, std::vector<T> Owner::*list, int32_t index) {
  return index >= 0 && index < Count(owner, list) ? &(owner->*list)[index] : nullptr;
}

// The same for a list of pointers, without the extra level.
template <typename Owner, typename T>
T* PointerAt(const Owner* owner, std::vector<T*> Owner::*list, int32_t index) {
  T* const* const found = At(owner, list, index);
  return found != nullptr ? *found : nullptr;
}

}  // namespace ug::c

#endif  // UNIGRAD_C_API_LISTS_H_
