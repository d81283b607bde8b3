// Under a sanitizer the library is over ten times slower, so long runs of like cases thin out.

#ifndef UNIGRAD_TESTS_SUPPORT_STRIDE_H_
#define UNIGRAD_TESTS_SUPPORT_STRIDE_H_

namespace ug::test {

// Such a run takes one case in this many. A prime, so that it falls in step with no other cycle.
#ifdef UNIGRAD_SANITIZED
inline constexpr int kStride = 13;
#else
inline constexpr int kStride = 1;
#endif

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_SUPPORT_STRIDE_H_
