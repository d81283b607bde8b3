# Writes to `output` a program that runs each C++ block of a Markdown page. The first block is a
# whole program, and each later one the body of a function.

BEGIN { print "#undef NDEBUG\n#include <cassert>\n#include <cmath>\n#include <cstdio>" > output }

/^```cpp$/ {
  if (blocks++) print "void Block" blocks "() {\nusing namespace unigrad;" > output
  print "#line " NR + 1 " \"" FILENAME "\"" > output
  inside = 1
  next
}

inside && /^```$/ {
  print (blocks > 1 ? "}" : "") > output
  inside = 0
}

inside {
  sub(/^int main/, "void Block1")
  print > output
}

END {
  print "int main() {" > output
  for (i = 1; i <= blocks; ++i) print "Block" i "();" > output
  print "}" > output
}
