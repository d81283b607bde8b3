// Trees: tensors in any nesting of std::vector, array, tuple, pair, optional, map from strings, and
// structs that list their members with UNIGRAD_TREE. Functions, loops, gradients, optimizers and
// files all take trees.

#ifndef UNIGRAD_CPP_TREE_H_
#define UNIGRAD_CPP_TREE_H_

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "unigrad/cpp/tensor.h"

// Makes a tree of the struct that it stands in, after all its members, which are trees:
//
//   struct Dense {
//     Tensor weight, bias;
//     UNIGRAD_TREE(weight, bias)
//   };
#define UNIGRAD_TREE(...)                                       \
  auto UnigradMembers() { return std::tie(__VA_ARGS__); }       \
  auto UnigradMembers() const { return std::tie(__VA_ARGS__); } \
  static constexpr const char* UnigradNames() { return #__VA_ARGS__; }

namespace unigrad {

namespace detail {

// What a tree's type leaves open about its structure.
struct Layout {
  size_t size = 0;  // The number of tensors.
  std::vector<size_t> lengths;
  std::vector<std::string> keys;

  bool operator==(const Layout& other) const {
    return size == other.size && lengths == other.lengths && keys == other.keys;
  }
  std::string ToString() const {
    std::string text = std::to_string(size) + " tensors";
    for (const size_t length : lengths) text += ", a container of " + std::to_string(length);
    for (const std::string& key : keys) text += ", the key '" + key + "'";
    return text;
  }
};

template <typename T, typename = void>
inline constexpr bool kIsStruct = false;
template <typename T>
inline constexpr bool kIsStruct<T, std::void_t<decltype(T::UnigradNames())>> = true;

// Whether a struct has no room for a member besides these. One that UNIGRAD_TREE left out would be
// back at its default in every struct that is built from tensors.
template <typename T, typename... Members>
constexpr bool ListsAll(const std::tuple<Members...>* /*members*/) {
  constexpr size_t kTable = std::is_polymorphic_v<T> ? sizeof(void*) : 0;
  return sizeof(T) < (kTable + ... + std::max(sizeof(Members), alignof(T))) + alignof(T);
}

// Takes a tree apart.
class Flat {
 public:
  template <typename Tree>
  static Flat Of(const Tree& tree, std::vector<std::string>* names = nullptr,
                 bool escaped = false) {
    Flat flat;
    flat.escaped_ = escaped;
    flat.names_ = names;
    flat.Add(tree);
    flat.layout.size = flat.tensors.size();
    return flat;
  }

  // The tensors, provided that the tree is laid out as `expected`.
  std::vector<Tensor> Expect(const Layout& expected, const std::string& what) && {
    if (layout == expected) return std::move(tensors);
    Refuse(what + " has " + layout.ToString() + "; expected " + expected.ToString());
  }

  std::vector<Tensor> tensors;
  Layout layout;

 private:
  void Add(const Tensor& tensor) {
    tensors.push_back(tensor);
    if (names_ != nullptr) names_->push_back(path_);
  }
  template <typename T>
  void Add(const std::vector<T>& children) {
    layout.lengths.push_back(children.size());
    for (size_t i = 0; i < children.size(); ++i) Child(Name(i), children[i]);
  }
  template <typename T>
  void Add(const std::optional<T>& child) {
    layout.lengths.push_back(child.has_value());
    if (child) Add(*child);
  }
  template <typename T>
  void Add(const std::map<std::string, T>& children) {
    layout.lengths.push_back(children.size());
    for (const auto& [key, child] : children) {
      layout.keys.push_back(key);
      Child(escaped_ ? Escaped(key) : key, child);
    }
  }
  template <typename T>
  void Add(const T& tree) {
    if constexpr (kIsStruct<T>) {
      AddMembers(tree.UnigradMembers(), T::UnigradNames());
    } else {
      AddMembers(tree, nullptr);
    }
  }
  template <typename Tuple>
  void AddMembers(const Tuple& members, [[maybe_unused]] const char* names) {
    [[maybe_unused]] size_t i = 0;
    std::apply([&](const auto&... member) { (Child(Name(i++, names), member), ...); }, members);
  }

  template <typename T>
  void Child(const std::string& name, const T& child) {
    const size_t length = path_.size();
    if (names_ != nullptr) path_ += length == 0 ? name : "." + name;
    Add(child);
    path_.resize(length);
  }

  // Keeps the dots in a key apart from those between keys.
  static std::string Escaped(const std::string& key) {
    std::string text = key.empty() ? "\\_" : "";
    for (const char c : key) {
      if (c == '.' || c == '\\') text += '\\';
      text += c;
    }
    return text;
  }

  // Word `index` of a list with commas, or without one the number itself.
  std::string Name(size_t index, const char* words = nullptr) const {
    if (names_ == nullptr) return {};
    if (words == nullptr) return std::to_string(index);
    std::string name;
    for (size_t word = 0; *words != 0; ++words) {
      if (*words == ',') {
        ++word;
      } else if (word == index && *words != ' ') {
        name += *words;
      }
    }
    return name;
  }

  std::vector<std::string>* names_ = nullptr;
  bool escaped_ = false;
  std::string path_;
};

// Puts a tree together, from the layout of one of its type.
class Builder {
 public:
  template <typename Tree>
  static Tree Build(const Layout& layout, Span<Tensor> tensors, size_t first = 0) {
    Tree tree{};
    Builder(layout, tensors.data() + first).Fill(tree);
    return tree;
  }

 private:
  Builder(const Layout& layout, const Tensor* tensors)
      : tensor_(tensors), length_(layout.lengths.data()), key_(layout.keys.data()) {}

  void Fill(Tensor& tensor) { tensor = *tensor_++; }
  template <typename T>
  void Fill(std::vector<T>& children) {
    children.resize(*length_++);
    for (T& child : children) Fill(child);
  }
  template <typename T>
  void Fill(std::optional<T>& child) {
    child.reset();
    if (*length_++ != 0) Fill(child.emplace());
  }
  template <typename T>
  void Fill(std::map<std::string, T>& children) {
    children.clear();
    for (size_t left = *length_++; left > 0; --left) Fill(children[*key_++]);
  }
  template <typename T>
  void Fill(T& tree) {
    if constexpr (kIsStruct<T>) {
      auto members = tree.UnigradMembers();
      static_assert(ListsAll<T>(static_cast<decltype(&members)>(nullptr)),
                    "UNIGRAD_TREE must list every member; capture what is not a tensor");
      Fill(members);
    } else {
      std::apply([&](auto&... member) { (Fill(member), ...); }, tree);
    }
  }

  const Tensor* tensor_;
  const size_t* length_;
  const std::string* key_;
};

}  // namespace detail

// The tensors of a tree, in order.
template <typename Tree>
std::vector<Tensor> Flatten(const Tree& tree) {
  return detail::Flat::Of(tree).tensors;
}

// A tree like `like` that holds `tensors`.
template <typename Tree>
Tree Unflatten(const Tree& like, Span<Tensor> tensors) {
  const detail::Layout layout = detail::Flat::Of(like).layout;
  if (tensors.size() != layout.size) {
    detail::Refuse("got " + std::to_string(tensors.size()) + " tensors for a tree of " +
                   layout.ToString());
  }
  return detail::Builder::Build<Tree>(layout, tensors);
}

// The path of each tensor of a tree, such as "layers.0.weight".
template <typename Tree>
std::vector<std::string> TreePaths(const Tree& tree) {
  std::vector<std::string> names;
  detail::Flat::Of(tree, &names);
  return names;
}

// A tree with `f` of the tensors at each place of one or more trees of the same structure.
template <typename F, typename Tree, typename... Others>
Tree TreeMap(F f, const Tree& tree, const Others&... others) {
  detail::Flat flat = detail::Flat::Of(tree);
  const auto map = [&](const auto&... lists) {
    for (size_t i = 0; i < flat.tensors.size(); ++i)
      flat.tensors[i] = f(flat.tensors[i], lists[i]...);
  };
  map(detail::Flat::Of<Tree>(others).Expect(flat.layout, "TreeMap: another tree")...);
  return detail::Builder::Build<Tree>(flat.layout, flat.tensors);
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_TREE_H_
