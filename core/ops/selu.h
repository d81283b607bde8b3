// Selu(x) is kSeluScale * (x < 0 ? kSeluAlpha * (exp(x) - 1) : x).

#ifndef UNIGRAD_CORE_OPS_SELU_H_
#define UNIGRAD_CORE_OPS_SELU_H_

namespace ug {

inline constexpr double kSeluScale = 1.0507009873554804934;
inline constexpr double kSeluAlpha = 1.6732632423543772848;

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_SELU_H_
