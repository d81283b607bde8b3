// The index of a TensorFlow checkpoint, taken apart and put together with the right checksums.

#ifndef UNIGRAD_TESTS_SUPPORT_CHECKPOINT_INDEX_H_
#define UNIGRAD_TESTS_SUPPORT_CHECKPOINT_INDEX_H_

#include <string>

namespace ug::test {

// The only block of entries in an index, and then the byte that says how it is compressed.
std::string BlockOfIndex(const std::string& index);
// The same for an uncompressed block, in Snappy's format.
std::string SnappyBlock(const std::string& block);
std::string IndexOfBlock(const std::string& block);

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_SUPPORT_CHECKPOINT_INDEX_H_
