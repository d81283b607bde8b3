#include "core/graph/nearest_names.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace ug {
namespace {

constexpr size_t kMostSuggestions = 3;

}  // namespace

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t cost = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]) ? 0 : 1;
      diagonal = std::exchange(row[j + 1], std::min({diagonal + cost, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

std::string NearestNames(absl::Span<const std::string_view> names, std::string_view wanted) {
  std::vector<std::pair<size_t, std::string_view>> ranked;
  for (const std::string_view name : names) {
    // A forgotten name scope counts as one slip.
    const std::string_view last_part = name.substr(name.rfind('/') + 1);
    ranked.emplace_back(std::min(EditDistance(wanted, name), 1 + EditDistance(wanted, last_part)),
                        name);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kMostSuggestions));
  std::string text;
  for (const auto& entry : ranked) {
    absl::StrAppend(&text, text.empty() ? "; the nearest are '" : ", '", std::string(entry.second),
                    "'");
  }
  return text;
}

}  // namespace ug
