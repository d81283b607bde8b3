#include "formats/graphdef/import/unknown_attributes.h"

#include "absl/strings/ascii.h"
#include "core/base/nearest_names.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

// That of TensorFlow 2.19. A later one may write attributes that are not listed here.
constexpr int kLatestKnownProducer = 2129;

// What TensorFlow writes for the ops that we translate, and we may have no need of.
constexpr std::string_view kUnread[] = {"N",
                                        "bad_indices_policy",
                                        "clear_after_read",
                                        "element_shape",
                                        "element_shape_except0",
                                        "first_n",
                                        "grad_a",
                                        "grad_b",
                                        "grad_x",
                                        "grad_y",
                                        "identical_element_shapes",
                                        "index",
                                        "init",
                                        "message",
                                        "output_shapes",
                                        "shape",
                                        "sorted",
                                        "summarize",
                                        "tensor_array_name",
                                        "use_cudnn_on_gpu",
                                        "validate_indices"};

bool IsUnread(const Attribute& attribute) {
  const std::string& name = attribute.first;
  // The dtypes of operands have names such as T and SrcT.
  return name.starts_with('_') || std::ranges::count(kUnread, name) > 0 ||
         (attribute.second.kind == Kind::kType && absl::ascii_isupper(name[0]));
}

bool IsSlip(const std::string& written, const std::string& known) {
  constexpr size_t kShortestWithTwoSlips = 8;
  const size_t slips = known.size() >= kShortestWithTwoSlips ? 2 : 1;
  return written.size() <= known.size() + slips && EditDistance(written, known) <= slips;
}

}  // namespace

Status RefuseMisspellings(const NodeDef& node, absl::Span<const SoughtAttribute> sought,
                          int producer) {
  for (const Attribute& attribute : node.attrs) {
    const auto& [name, value] = attribute;
    if (IsUnread(attribute) || std::ranges::count(sought, name, &SoughtAttribute::name) > 0)
      continue;
    const bool kind_tells = producer <= kLatestKnownProducer && value.kind != Kind::kType;
    std::vector<std::string_view> meant;
    for (const SoughtAttribute& known : sought) {
      if (std::ranges::count(node.attrs, known.name, &Attribute::first) > 0) continue;
      if (IsSlip(name, known.name)) {
        return InvalidArgument("there is no attribute '", name, "'; the nearest is '", known.name,
                               "'");
      }
      if (kind_tells && known.kind == value.kind && std::ranges::count(meant, known.name) == 0) {
        meant.emplace_back(known.name);
      }
    }
    if (!meant.empty()) {
      return InvalidArgument("there is no attribute '", name, "'", NearestNames(meant, name));
    }
  }
  return OkStatus();
}

}  // namespace ug::graphdef
