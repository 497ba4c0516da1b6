#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace ballast {

/// One object of a Python pickle, as a description. Where Python would call something, this only
/// notes what and with which arguments.
struct Pickled {
  enum class Kind {
    None,
    Number,      ///< An integer, a float or a truth value.
    Text,        ///< Or bytes.
    List,        ///< Or a tuple, or a set.
    Dictionary,  ///< `items` holds a key, its value, the next key, and so on.
    Name,        ///< Of a class or a function: `text` is "module.name".
    Call,        ///< Of the name in `text`. It may have `items` too, as an ordered dictionary does.
    Stored,      ///< A reference to data outside the pickle, described by `arguments`.
  };

  Kind kind = Kind::None;
  double number = 0;
  std::string_view text = {};
  std::vector<const Pickled*> items = {};
  const Pickled* arguments = nullptr;
  const Pickled* state = nullptr;  ///< What was set on the object after it was made.

  // Each of these throws InputError if the object is not of that shape.
  const Pickled& operator[](size_t index) const;
  const Pickled& at(std::string_view key) const;
  const Pickled& argument(size_t index) const;
  int64_t count() const;  ///< The number, if it can be a size or an offset.

  /// A dictionary's entry or an object's attribute; null if there is none.
  const Pickled* find(std::string_view key) const;
};

/// Reads pickles, and executes nothing. It owns the objects, and they refer to the bytes.
class Unpickler {
 public:
  /// Reads one pickle from the front of `bytes`, and leaves the rest there. Throws InputError.
  const Pickled& load(std::string_view& bytes);
  const Pickled& loadAll(std::string bytes);

 private:
  class Machine;

  std::deque<Pickled> objects_;
  std::deque<std::string> texts_;
};

}  // namespace ballast
