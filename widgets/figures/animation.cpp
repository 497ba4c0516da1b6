#include "widgets/figures/animation.h"

#include <gif_lib.h>

#include <numeric>
#include <stdexcept>

namespace ballast {
namespace {

/// Colours are told apart at six bits a channel.
constexpr int kBins = 1 << 18;
int binOf(QRgb colour) {
  return (qRed(colour) >> 2 << 12) | (qGreen(colour) >> 2 << 6) | (qBlue(colour) >> 2);
}
QRgb colourOf(int bin) {
  return qRgb((bin >> 12) * 4 + 2, (bin >> 6 & 63) * 4 + 2, (bin & 63) * 4 + 2);
}

/// A picture's 256 commonest colours. Qt's own choice is a fixed cube, which bands a grey scene.
QList<QRgb> paletteOf(const QImage& picture) {
  std::vector<int> counts(kBins);
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) ++counts[binOf(picture.pixel(x, y))];
  }
  std::vector<int> bins(kBins);
  std::iota(bins.begin(), bins.end(), 0);
  std::ranges::partial_sort(bins, bins.begin() + 256, std::greater(),
                            [&](int bin) { return counts[bin]; });
  QList<QRgb> palette(256);
  std::transform(bins.begin(), bins.begin() + 256, palette.begin(), colourOf);
  return palette;
}

void require(int status) {
  if (status != GIF_OK) throw std::runtime_error("the GIF could not be encoded");
}

void addFrame(GifFileType* gif, const QImage& picture, int hundredths) {
  const QList<QRgb> palette = paletteOf(picture);
  QImage indexed = picture.convertToFormat(QImage::Format_Indexed8, palette);
  std::array<GifColorType, 256> colours{};
  std::ranges::transform(palette, colours.begin(), [](QRgb colour) {
    return GifColorType{static_cast<GifByteType>(qRed(colour)),
                        static_cast<GifByteType>(qGreen(colour)),
                        static_cast<GifByteType>(qBlue(colour))};
  });
  const ColorMapObject map = {256, 8, false, colours.data()};
  const GraphicsControlBlock timing = {DISPOSE_DO_NOT, false, hundredths, NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> extension{};
  EGifGCBToExtension(&timing, extension.data());
  require(EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
  require(EGifPutImageDesc(gif, 0, 0, indexed.width(), indexed.height(), false, &map));
  for (int y = 0; y < indexed.height(); ++y)
    require(EGifPutLine(gif, indexed.scanLine(y), indexed.width()));
}

void start(GifFileType* gif, QSize size) {
  EGifSetGifVersion(gif, true);
  require(EGifPutScreenDesc(gif, size.width(), size.height(), 8, 0, nullptr));
  require(EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE));
  require(EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0"));
  require(EGifPutExtensionBlock(gif, 3, "\1\0\0"));  // loop for ever
  require(EGifPutExtensionTrailer(gif));
}

}  // namespace

std::optional<std::string> animatedGif(int frames, int hundredthsEach,
                                       const std::function<QImage(int)>& draw) {
  std::string bytes;
  const auto append = [](GifFileType* gif, const GifByteType* data, int size) {
    static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(data), size);
    return size;
  };
  const auto close = [](GifFileType* gif) { EGifCloseFile(gif, nullptr); };
  std::unique_ptr<GifFileType, decltype(close)> gif(EGifOpen(&bytes, append, nullptr), close);
  for (int frame = 0; frame < frames; ++frame) {
    const QImage picture = draw(frame).convertToFormat(QImage::Format_RGB32);
    if (picture.isNull()) return std::nullopt;
    if (frame == 0) start(gif.get(), picture.size());
    addFrame(gif.get(), picture, frame + 1 < frames ? hundredthsEach : 100);
  }
  gif.reset();
  return bytes;
}

}  // namespace ballast
