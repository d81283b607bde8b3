#include "core/base/nearest_names.h"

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
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i]) == absl::ascii_tolower(b[j]);
  };
  // The distances to each prefix of b, from the last three prefixes of a.
  std::vector<size_t> row(b.size() + 1), last(row.size()), before_last(row.size());
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    std::swap(before_last, last);
    std::swap(last, row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({last[j] + (same(i, j) ? 0 : 1), row[j] + 1, last[j + 1] + 1});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], before_last[j - 1] + 1);
      }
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
