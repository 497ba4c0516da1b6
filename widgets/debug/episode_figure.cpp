#include "widgets/debug/episode_figure.h"

#include "widgets/style/controls.h"

namespace ballast {
namespace {

using Frame = Recording::Frame;
constexpr QColor kSaturated = {0xf0, 0xa0, 0x30, 0x50};
constexpr double kLegend = 19;
constexpr double kTitles = 104;

std::vector<double> valuesAlong(const Recording& recording, const Training* training) {
  if (training == nullptr || !training->hasValues()) return {};
  Rows<float> seen(recording.steps() + 1,
                   static_cast<int>(recording.frames()[0].observation.size()));
  for (int step = 0; step < seen.count(); ++step)
    seen.setRow(step, recording.frames()[step].observation);
  std::vector<double> values;
  training->values(seen, values);
  return values;
}

Table tableOf(const Recording& recording, const std::vector<double>& values) {
  const Frame& first = recording.frames()[0];
  const std::vector<Parameter> variables = stateVariables(*first.model);
  Table table = {{"step", "Time (s)"}};
  for (const Parameter& variable : variables) table.columns.push_back(titleOf(variable));
  for (size_t i = 0; i < first.observation.size(); ++i)
    table.columns.push_back("obs_" + std::to_string(i));
  for (size_t i = 0; i < first.action.size(); ++i)
    table.columns.push_back("command_" + std::to_string(i));
  table.columns.insert(table.columns.end(), {"reward", "saturated", "value"});
  for (int step = 0; step <= recording.steps(); ++step) {
    const Frame& frame = recording.frames()[step];
    std::vector<Entry>& row =
        table.rows.emplace_back(std::vector<Entry>{step, step * recording.timeStep()});
    for (size_t i = 0; i < variables.size(); ++i) row.emplace_back(frame.state[i]);
    for (const float seen : frame.observation) row.emplace_back(double{seen});
    for (const double action : frame.action) row.emplace_back(action);
    if (step < recording.steps()) row.insert(row.end(), {frame.reward, frame.saturated ? 1 : 0});
    row.resize(table.columns.size());
    if (!values.empty()) row.back() = values[step];
  }
  return table;
}

}  // namespace

EpisodeFigure::EpisodeFigure(const Debugger& debugger)
    : timeStep_(debugger.recording()->timeStep()),
      steps_(debugger.recording()->steps()),
      colour_(debugger.colour()) {
  const Recording& recording = *debugger.recording();
  const Recording* ghost = debugger.ghost();
  const auto add = [&](Strip& strip, const std::function<double(const Frame&)>& read) {
    for (const Recording* source : {&recording, ghost}) {
      if (source == nullptr) continue;
      Curve& curve = (source == ghost ? strip.ghosts : strip.curves).emplace_back();
      // The ghost is cut where the episode ends.
      const int count = std::min(source->steps(), steps_) + (strip.stepped ? 0 : 1);
      for (int step = 0; step < count; ++step) curve.push_back(read(source->frames()[step]));
    }
  };
  const std::vector<Parameter> variables = stateVariables(*recording.frames()[0].model);
  for (const int index : debugger.variables()) {
    add(strips_.emplace_back(Strip{qt(titleOf(variables[index]))}),
        [&](const Frame& frame) { return frame.state[index]; });
  }
  strips_.push_back({.title = QObject::tr("Action (−1 to 1)"), .stepped = true});
  for (size_t i = 0; i < recording.frames()[0].action.size(); ++i) {
    add(strips_.back(), [&](const Frame& frame) { return frame.action[i]; });
  }
  strips_.back().ghosts.clear();
  add(strips_.emplace_back(Strip{.title = QObject::tr("Reward"), .stepped = true}),
      [](const Frame& frame) { return frame.reward; });
  const std::vector<double> values = valuesAlong(recording, debugger.training());
  if (!values.empty()) strips_.push_back({QObject::tr("Value"), {values}});

  for (const Frame& frame : recording.frames()) saturated_.push_back(frame.saturated);
  for (const ParameterChange& change : recording.script().changes)
    interventions_.push_back(change.step);
  for (const Shove& shove : recording.script().shoves) interventions_.push_back(shove.step);
  if (ghost != nullptr)
    ghostName_ = QObject::tr("%1: return %2").arg(debugger.ghostName(), scoreText(ghost->score()));
  table_ = tableOf(recording, values);
  title = QObject::tr("Episode %1: return %2")
              .arg(recording.script().episode)
              .arg(scoreText(recording.score()));
  caption = QObject::tr("It ended after %1 s, as %2.")
                .arg(numberText(steps_ * timeStep_), qt(recording.ending()));
}

Plot EpisodeFigure::frame(const QRectF& area) const {
  return {area.adjusted(kTitles + 42, kLegend, -12, -Plot::kBottom),
          {0, std::max(1.0, 1.0 * steps_)},
          {0, 1}};
}

std::vector<LegendEntry> EpisodeFigure::legend() const {
  const auto line = [](const QPen& pen, QPointF half) {
    return [=](QPainter& painter, QPointF at) {
      painter.setPen(pen);
      painter.drawLine(at - half, at + half);
    };
  };
  std::vector<LegendEntry> entries;
  if (!ghostName_.isEmpty())
    entries.push_back({ghostName_, line(QPen(agentColour(-1), 1), {8, 0})});
  if (const auto count = std::ranges::count(saturated_, true); count > 0) {
    entries.push_back({QObject::tr("motor saturated, %1 % of the time")
                           .arg(qRound(100.0 * static_cast<double>(count) / steps_)),
                       line(QPen(kSaturated, 10), {3, 0})});
  }
  if (!interventions_.empty())
    entries.push_back(
        {QObject::tr("your change or push"), line(QPen(QColor(0xe0218a), 1.5), {0, 6})});
  return entries;
}

void EpisodeFigure::paintStrip(QPainter& painter, const Strip& strip, const Plot& plot,
                               const Theme& theme) const {
  plot.drawYAxis(painter, {}, theme, true);
  painter.setPen(theme.text);
  painter.drawText(
      QRectF(plot.area.left() - kTitles - 42, plot.area.top() - 4, kTitles, plot.area.height() + 8),
      Qt::AlignVCenter | Qt::TextWordWrap, strip.title);
  const auto draw = [&](const Curve& curve, const QPen& pen) {
    painter.setPen(pen);
    // Line by line: one wide, jagged polyline takes Qt a hundred times as long.
    QList<QLineF> lines;
    for (int step = 0; step < std::ssize(curve); ++step) {
      const QPointF point = plot.at(step, curve[step]);
      if (step > 0 && !(strip.stepped && curve[step] == curve[step - 1]))
        lines.append(
            {strip.stepped ? plot.at(step, curve[step - 1]) : plot.at(step - 1, curve[step - 1]),
             point});
      if (strip.stepped) lines.append({point, plot.at(step + 1, curve[step])});
    }
    painter.drawLines(lines);
  };
  for (const Curve& curve : strip.ghosts) draw(curve, QPen(faded(agentColour(-1), 0.8), 1));
  for (size_t i = 0; i < strip.curves.size(); ++i) {
    draw(strip.curves[i], QPen(strip.curves.size() > 1 ? agentColour(static_cast<int>(i)) : colour_,
                               strip.stepped ? 1 : 1.6));
  }
}

void EpisodeFigure::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const Plot all = frame(area);
  drawLegend(&painter, area.adjusted(all.area.left() - area.left(), 0, 0, 0), legend(), theme);
  Plot{all.area, {0, all.x.high * timeStep_}, all.y}.drawXAxis(painter, QObject::tr("Time (s)"),
                                                               theme, true);
  const double height = all.area.height() / static_cast<double>(strips_.size());
  QRectF box(all.area.topLeft(), QSizeF(all.area.width(), height - 5));
  for (const Strip& strip : strips_) {
    std::optional<Range> range;
    for (const auto* curves : {&strip.curves, &strip.ghosts}) {
      for (const Curve& curve : *curves) {
        for (const double value : curve) range = including(range, value);
      }
    }
    const bool isAction = &strip == &strips_[2];
    for (int step = 0; isAction && step < steps_; ++step) {
      if (saturated_[step])
        painter.fillRect(QRectF(QPointF(all.at(step, 0).x(), box.top()),
                                QPointF(all.at(step + 1, 0).x(), box.bottom())),
                         kSaturated);
    }
    paintStrip(painter, strip,
               {box, all.x, padded(isAction ? Range{-1, 1} : range.value_or(Range{}), 0.08)},
               theme);
    painter.setPen(theme.border);
    painter.drawLine(box.bottomLeft(), box.bottomRight());
    box.translate(0, height);
  }
  painter.setPen(QPen(QColor(0xe0, 0x21, 0x8a, 0xa0), 1));
  for (const int step : interventions_) painter.drawLine(all.at(step, 0), all.at(step, 1));
}

QString EpisodeFigure::describe(const QRectF& area, QPointF point) const {
  const auto step = static_cast<size_t>(
      std::clamp<double>(std::round(frame(area).xValueAt(point.x())), 0, steps_));
  QStringList lines = {QObject::tr("Step %1").arg(step)};
  for (const Strip& strip : strips_) {
    QStringList numbers;
    for (const Curve& curve : strip.curves) {
      if (step < curve.size()) numbers << numberText(curve[step]);
    }
    if (!numbers.isEmpty()) lines << strip.title + ": " + numbers.join(", ");
  }
  return lines.join('\n');
}

}  // namespace ballast
