#pragma once

#include <QImage>
#include <functional>
#include <optional>

namespace ballast {

/// A GIF that loops, and rests on its last frame. `draw` gives each frame, or a null picture to
/// give up, and then there is none.
std::optional<std::string> animatedGif(int frames, int hundredthsEach,
                                       const std::function<QImage(int)>& draw);

}  // namespace ballast
