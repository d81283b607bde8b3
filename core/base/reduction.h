// How a reduction combines two elements.

#ifndef UNIGRAD_CORE_BASE_REDUCTION_H_
#define UNIGRAD_CORE_BASE_REDUCTION_H_

namespace ug {

// On bools, kMin is "all" and kMax is "any".
enum class Reduction { kSum, kProd, kMax, kMin };

}  // namespace ug

#endif  // UNIGRAD_CORE_BASE_REDUCTION_H_
