// The same first program, in C++.

#include <cstdio>
#include <unigrad/unigrad.hpp>

int main() try {
  const double slope = Grad(unigrad::Square, unigrad::Scalar(3.0)).item();
  std::printf("%g\n", slope);
  return slope == 6 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
