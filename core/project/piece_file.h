#pragma once

#include "core/base/error.h"
#include "core/project/results.h"

// Policies and sweep scores as bytes: CBOR, with a format number.
namespace ballast {

constexpr int kPieceFormat = 2;

/// A file that is cut short or is something else altogether.
class DamagedFile : public InputError {
 public:
  using InputError::InputError;
};

std::string encodePiece(const PieceContent& content);
/// Throws DamagedFile, or InputError for a newer format. `source` names the bytes in messages.
PieceContent decodePiece(std::string_view bytes, const std::string& source);

PieceContent loadPiece(const std::filesystem::path& file);

}  // namespace ballast
