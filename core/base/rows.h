#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace ballast {

/// A batch: one row for each episode or sample, stored row after row.
template <class T>
class Rows {
 public:
  Rows() = default;
  Rows(int count, int width) { resize(count, width); }

  int count() const { return count_; }
  int width() const { return width_; }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  std::span<T> all() { return values_; }
  std::span<const T> all() const { return values_; }

  std::span<T> operator[](int row) { return {data() + offset(row), static_cast<size_t>(width_)}; }
  std::span<const T> operator[](int row) const {
    return {data() + offset(row), static_cast<size_t>(width_)};
  }

  /// Keeps the leading rows as long as the width stays the same.
  void resize(int count, int width) {
    count_ = count;
    width_ = width;
    values_.resize(offset(count));
  }
  void setRow(int row, std::span<const T> values) {
    // Rows are a few numbers wide, where a loop beats a call to memmove.
    T* target = data() + offset(row);
    for (const T& value : values) *target++ = value;
  }
  /// Fills one column, in the rows from `first` on.
  void setColumn(int first, int column, std::span<const T> values) {
    T* target = data() + offset(first) + column;
    for (const T& value : values) *std::exchange(target, target + width_) = value;
  }
  /// Makes these the rows `chosen` of `other`.
  void gather(const Rows& other, std::span<const int> chosen) {
    resize(static_cast<int>(chosen.size()), other.width_);
    // A copy of a known size is one instruction, and the last may overlap the one before.
    constexpr size_t kChunk = 4;
    const size_t width = width_;
    if (width < kChunk) {
      for (int row = 0; row < count_; ++row) setRow(row, other[chosen[row]]);
      return;
    }
    for (size_t column = 0; column < width; column += kChunk) {
      const size_t first = std::min(column, width - kChunk);
      T* target = data() + first;
      for (const int row : chosen)
        std::memcpy(std::exchange(target, target + width), other.data() + row * width + first,
                    kChunk * sizeof(T));
    }
  }
  /// Copies all of `other` to the rows from `first` on.
  void setRows(int first, const Rows& other) {
    std::ranges::copy(other.values_, data() + offset(first));
  }

  bool operator==(const Rows&) const = default;

 private:
  size_t offset(int row) const { return static_cast<size_t>(row) * width_; }

  std::vector<T> values_;
  int count_ = 0;
  int width_ = 0;
};

}  // namespace ballast
