#include "tools/command/tune/curve.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>

#include "tools/command/printable.h"

namespace ug::command {
namespace {

// The edges of the plot.
constexpr double kLeft = 72;
constexpr double kRight = 696;
constexpr double kTop = 64;
constexpr double kBottom = 352;

constexpr size_t kMostPoints = 300;
constexpr char kTrainingColor[] = "#2b6cb0";
constexpr char kHeldBackColor[] = "#c05621";

// The content of an element that shows `text` as it is.
std::string XmlText(const std::string& text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    // XML has no way to write these two.
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF")) {
      escaped.replace(escaped.size() - 3, 3, "?");
    }
  }
  return escaped;
}

// 1, 2 or 5 times a power of ten, that divides `range` into about five parts.
double TickFor(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 5)));
  const double ratio = range / 5 / power;
  return power * (ratio > 5 ? 10 : ratio > 2 ? 5 : ratio > 1 ? 2 : 1);
}

struct Point {
  double epoch;
  double loss;
};

// Each point is the mean of a few steps, where they are many.
std::vector<Point> TrainingPoints(const std::vector<double>& losses, double steps_per_epoch) {
  const size_t stride = (losses.size() - 1) / kMostPoints + 1;
  std::vector<Point> points;
  for (size_t step = 0; step < losses.size(); step += stride) {
    const size_t count = std::min(stride, losses.size() - step);
    const double sum = std::accumulate(&losses[step], &losses[step] + count, 0.0);
    points.push_back({static_cast<double>(2 * step + count - 1) / 2 / steps_per_epoch,
                      sum / static_cast<double>(count)});
  }
  return points;
}

}  // namespace

void SaveCurve(const std::string& path, const std::string& title, const State& state,
               int64_t steps_per_epoch, UG_Status* status) {
  if (!Ok(status)) return;
  const double epochs = static_cast<double>(state.step()) / static_cast<double>(steps_per_epoch);
  const std::vector<Point> training =
      TrainingPoints(state.losses, static_cast<double>(steps_per_epoch));
  std::vector<Point> held_back;
  double highest = std::max(std::ranges::max(training, {}, &Point::loss).loss, 1e-30);
  for (const double loss : state.held_back_losses) {
    held_back.push_back({static_cast<double>(held_back.size()), loss});
    highest = std::max(highest, loss);
  }
  const double loss_tick = TickFor(highest);
  const double loss_ticks = std::ceil(highest / loss_tick);
  const double epoch_tick = std::max(TickFor(epochs), 1.0);
  const auto x = [&](double epoch) { return kLeft + (kRight - kLeft) * epoch / epochs; };
  const auto y = [&](double loss) {
    return kBottom - (kBottom - kTop) * loss / loss_tick / loss_ticks;
  };

  std::ofstream svg(path);
  const auto text = [&](double at_x, double at_y, const char* anchor, const auto& content,
                        const char* color = "#333") {
    svg << "<text x='" << at_x << "' y='" << at_y << "' text-anchor='" << anchor << "' fill='"
        << color << "'>" << content << "</text>\n";
  };
  const auto line = [&](const std::vector<Point>& points, const char* color, double width) {
    svg << "<polyline fill='none' stroke-linecap='round' stroke='" << color << "' stroke-width='"
        << width << "' points='";
    for (const Point& point : points) svg << x(point.epoch) << ',' << y(point.loss) << ' ';
    svg << "'/>\n";
  };
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='400' viewBox='0 0 720 400' "
         "font-family='sans-serif' font-size='13'>\n<rect width='720' height='400' "
         "fill='white'/>\n";
  text(kLeft, 24, "start", XmlText(title));
  for (int i = 0; i <= loss_ticks; ++i) {
    line({{0, i * loss_tick}, {epochs, i * loss_tick}}, "#ddd", 1);
    text(kLeft - 8, y(i * loss_tick) + 4, "end", i * loss_tick);
  }
  for (int i = 0; i * epoch_tick <= epochs; ++i) {
    text(x(i * epoch_tick), kBottom + 20, "middle", i * epoch_tick);
  }
  text((kLeft + kRight) / 2, kBottom + 40, "middle", "epoch");
  text(kLeft, 48, "start", "training", kTrainingColor);
  line(training, kTrainingColor, 1.5);
  if (!held_back.empty()) {
    text(kLeft + 72, 48, "start", "held back", kHeldBackColor);
    line(held_back, kHeldBackColor, 2.5);
  }
  svg << "</svg>\n";
  svg.close();
  if (!svg) Fail(status, path + ": cannot be written: " + std::strerror(errno));
}

}  // namespace ug::command
