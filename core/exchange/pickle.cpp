// The opcodes are those of pickle's protocols 2 to 5, as Python's pickletools lists them.
#include "core/exchange/pickle.h"

#include <fmt/format.h>

#include <bit>
#include <boost/endian/conversion.hpp>
#include <unordered_map>

#include "core/base/error.h"

namespace ballast {
namespace {

[[noreturn]] void unexpected() { throw InputError("a pickle does not hold what it should"); }

}  // namespace

const Pickled& Pickled::operator[](size_t index) const {
  if (index >= items.size()) unexpected();
  return *items[index];
}

const Pickled& Pickled::argument(size_t index) const {
  if (arguments == nullptr) unexpected();
  return (*arguments)[index];
}

int64_t Pickled::count() const {
  if (kind != Pickled::Kind::Number || !(number >= 0 && number < 2e9)) unexpected();
  return static_cast<int64_t>(number);
}

const Pickled* Pickled::find(std::string_view key) const {
  for (const Pickled* holder : {this, state}) {
    if (holder == nullptr || holder->kind == Pickled::Kind::List) continue;
    for (size_t i = 0; i + 1 < holder->items.size(); i += 2) {
      if (holder->items[i]->text == key) return holder->items[i + 1];
    }
  }
  return nullptr;
}

const Pickled& Pickled::at(std::string_view key) const {
  if (const Pickled* found = find(key)) return *found;
  throw InputError(fmt::format("a pickle lacks \"{}\"", key));
}

class Unpickler::Machine {
 public:
  Machine(Unpickler& owner, std::string_view& bytes) : owner_(owner), bytes_(bytes) {}

  const Pickled& run() {
    constexpr int kMostOpcodes = 2'000'000;
    for (int done = 0; done < kMostOpcodes; ++done) {
      const auto opcode = static_cast<unsigned char>(take(1)[0]);
      if (opcode == '.') return *pop();
      if (!readScalar(opcode) && !readContainer(opcode) && !readObject(opcode) &&
          !readMemo(opcode)) {
        throw InputError(
            fmt::format("a pickle is damaged, or has the unknown opcode {:#04x}", opcode));
      }
    }
    throw InputError(fmt::format("a pickle has more than {} parts", kMostOpcodes));
  }

 private:
  std::string_view take(uint64_t size) {
    if (size > bytes_.size()) throw InputError("a pickle is cut short");
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }
  /// Lowest byte first. Of a longer number, only the lowest eight bytes count.
  uint64_t takeUnsigned(size_t size) {
    std::array<unsigned char, 8> bytes{};
    std::ranges::copy(take(size).substr(0, 8), bytes.begin());
    return boost::endian::load_little_u64(bytes.data());
  }
  int64_t takeSigned(size_t size) {
    if (size == 0) return 0;
    const size_t unused = 64 - 8 * std::min<size_t>(size, 8);
    return static_cast<int64_t>(takeUnsigned(size) << unused) >> unused;
  }
  std::string_view takeLine() {
    const std::string_view line = take(bytes_.find('\n'));
    take(1);
    return line;
  }

  void push(Pickled object) { stack_.push_back(&owner_.objects_.emplace_back(std::move(object))); }
  void pushNumber(auto number) { push({Pickled::Kind::Number, static_cast<double>(number)}); }
  void pushText(size_t sizeBytes) {
    push({.kind = Pickled::Kind::Text, .text = take(takeUnsigned(sizeBytes))});
  }
  void pushName(std::string_view module, std::string_view name) {
    if (module.size() + name.size() > 400) unexpected();
    push({.kind = Pickled::Kind::Name,
          .text = owner_.texts_.emplace_back(fmt::format("{}.{}", module, name))});
  }
  Pickled* top() const {
    if (stack_.empty()) unexpected();
    return stack_.back();
  }
  Pickled* pop() {
    Pickled* object = top();
    stack_.pop_back();
    return object;
  }
  std::vector<const Pickled*> popLast(size_t count) {
    if (count > stack_.size()) unexpected();
    std::vector<const Pickled*> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }
  std::vector<const Pickled*> popToMark() {
    if (marks_.empty()) unexpected();
    const size_t mark = marks_.back();
    marks_.pop_back();
    return popLast(stack_.size() - mark);
  }
  void extend(const std::vector<const Pickled*>& items) {
    top()->items.insert(top()->items.end(), items.begin(), items.end());
  }

  bool readScalar(unsigned char opcode) {
    switch (opcode) {
      case 'N': push({}); break;
      case 0x88: pushNumber(true); break;
      case 0x89: pushNumber(false); break;
      case 'K': pushNumber(takeUnsigned(1)); break;
      case 'M': pushNumber(takeUnsigned(2)); break;
      case 'J': pushNumber(takeSigned(4)); break;
      case 0x8a: pushNumber(takeSigned(takeUnsigned(1))); break;
      case 0x8b: pushNumber(takeSigned(takeUnsigned(4))); break;
      case 'G':
        pushNumber(std::bit_cast<double>(boost::endian::endian_reverse(takeUnsigned(8))));
        break;
      case 'C':
      case 'U':
      case 0x8c: pushText(1); break;
      case 'B':
      case 'T':
      case 'X': pushText(4); break;
      case 0x8d:
      case 0x8e:
      case 0x96: pushText(8); break;
      default: return false;
    }
    return true;
  }

  bool readContainer(unsigned char opcode) {
    switch (opcode) {
      case '(': marks_.push_back(stack_.size()); break;
      case ')':
      case ']':
      case 0x8f: push({Pickled::Kind::List}); break;
      case '}': push({Pickled::Kind::Dictionary}); break;
      case 't':
      case 'l':
      case 0x91: push({.kind = Pickled::Kind::List, .items = popToMark()}); break;
      case 0x85:
      case 0x86:
      case 0x87: push({.kind = Pickled::Kind::List, .items = popLast(opcode - 0x84)}); break;
      case 'a': extend(popLast(1)); break;
      case 's': extend(popLast(2)); break;
      case 'e':
      case 'u':
      case 0x90: extend(popToMark()); break;
      default: return false;
    }
    return true;
  }

  bool readObject(unsigned char opcode) {
    switch (opcode) {
      case 'c': {
        const std::string_view module = takeLine();
        pushName(module, takeLine());
        break;
      }
      case 0x93: {
        const auto parts = popLast(2);
        pushName(parts[0]->text, parts[1]->text);
        break;
      }
      case 'R':
      case 0x81:
      case 0x92: {
        const auto parts = popLast(opcode == 0x92 ? 3 : 2);
        push({.kind = Pickled::Kind::Call, .text = parts[0]->text, .arguments = parts[1]});
        break;
      }
      case 'b': {
        const Pickled* state = pop();
        top()->state = state;
        break;
      }
      case 'Q': push({.kind = Pickled::Kind::Stored, .arguments = pop()}); break;
      default: return false;
    }
    return true;
  }

  bool readMemo(unsigned char opcode) {
    switch (opcode) {
      case 0x80: take(1); break;  // the protocol
      case 0x95: take(8); break;  // a frame's size
      case 0x98: break;           // the buffer on top is read-only
      case '0': pop(); break;
      case '1': popToMark(); break;
      case 'q':
      case 'r': memo_[takeUnsigned(opcode == 'q' ? 1 : 4)] = top(); break;
      case 0x94: memo_.insert_or_assign(memo_.size(), top()); break;
      case 'h':
      case 'j': {
        const auto found = memo_.find(takeUnsigned(opcode == 'h' ? 1 : 4));
        if (found == memo_.end()) unexpected();
        stack_.push_back(found->second);
        break;
      }
      default: return false;
    }
    return true;
  }

  Unpickler& owner_;
  std::string_view& bytes_;
  std::vector<Pickled*> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<uint64_t, Pickled*> memo_;
};

const Pickled& Unpickler::load(std::string_view& bytes) { return Machine(*this, bytes).run(); }

const Pickled& Unpickler::loadAll(std::string bytes) {
  std::string_view kept = texts_.emplace_back(std::move(bytes));
  return load(kept);
}

}  // namespace ballast
