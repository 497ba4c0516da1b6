#include "widgets/debug/inside_figures.h"

#include "widgets/figures/plot.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

constexpr int kColumns = 64;
constexpr int kRows = 48;

/// What both kinds of figure here have: two state variables as axes.
struct StateFigure : Figure {
  explicit StateFigure(const Debugger& debugger) : indices(debugger.variables()) {
    const std::vector<Parameter> all = stateVariables(*debugger.recording()->frames()[0].model);
    variables = {all[indices[0]], all[indices[1]]};
  }

  QPointF pointOf(const std::vector<double>& state) const {
    return {state[indices[0]], state[indices[1]]};
  }
  Plot plotIn(const QRectF& area) const {
    return {area.adjusted(Plot::kLeft, 4, -74, -Plot::kBottom), x, y};
  }
  void drawAxes(QPainter& painter, const Plot& plot, const Theme& theme, bool grid) const {
    plot.drawXAxis(painter, qt(titleOf(variables[0])), theme, grid);
    plot.drawYAxis(painter, qt(titleOf(variables[1])), theme, grid);
  }
  static QRectF barBeside(const Plot& plot) {
    return {plot.area.right() + 6, plot.area.top(), 9, plot.area.height()};
  }
  QSizeF naturalSize() const override { return {520, 380}; }

  std::array<int, 2> indices;
  std::array<Parameter, 2> variables;
  Range x;
  Range y;
};

struct PolicyMap final : StateFigure {
  explicit PolicyMap(const Debugger& debugger) : StateFigure(debugger) {
    std::optional<Range> xs;
    std::optional<Range> ys;
    for (const Recording::Frame& frame : debugger.recording()->frames()) {
      path << pointOf(frame.state);
      xs = including(xs, path.back().x());
      ys = including(ys, path.back().y());
    }
    now = path[debugger.step()];
    x = padded(xs.value_or(Range{}), 0.35);
    y = padded(ys.value_or(Range{}), 0.35);
  }

  QPointF centreOf(int cell) const {
    const int row = cell / kColumns;
    return {std::lerp(x.low, x.high, (cell % kColumns + 0.5) / kColumns),
            std::lerp(y.low, y.high, (row + 0.5) / kRows)};
  }

  Rows<float> observations(const Debugger& debugger) const {
    const Recording::Frame& frame = debugger.recording()->frames()[debugger.step()];
    std::vector<double> state = frame.state;
    Rows<float> all(kColumns * kRows, static_cast<int>(frame.observation.size()));
    for (int cell = 0; cell < all.count(); ++cell) {
      state[indices[0]] = centreOf(cell).x();
      state[indices[1]] = centreOf(cell).y();
      debugger.recording()->task().rules().observe(*frame.model, state, all[cell]);
    }
    return all;
  }

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override {
    const Plot plot = plotIn(area);
    QImage picture(kColumns, kRows, QImage::Format_RGB32);
    for (int cell = 0; cell < std::ssize(values); ++cell) {
      picture.setPixel(cell % kColumns, kRows - 1 - cell / kColumns,
                       colourAt((values[cell] - range.low) / (range.high - range.low)).rgb());
    }
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(plot.area, picture);
    QList<QLineF> lines;
    for (qsizetype i = 1; i < path.size(); ++i)
      lines.append({plot.at(path[i - 1].x(), path[i - 1].y()), plot.at(path[i].x(), path[i].y())});
    for (const QPen& pen : {QPen(QColor(255, 255, 255, 110), 2.4), QPen(QColor(0x14181f), 0.9)}) {
      painter.setPen(pen);
      painter.drawLines(lines);
    }
    painter.setPen(QPen(Qt::white, 1.5));
    painter.setBrush(QColor(0xff5a1f));
    painter.drawEllipse(plot.at(now.x(), now.y()), 4.5, 4.5);
    drawAxes(painter, plot, theme, false);
    drawColourBar(painter, barBeside(plot), range, colourAt, valueTitle, theme);
  }

  Table table() const override {
    Table all = {{titleOf(variables[0]), titleOf(variables[1]), valueTitle.toStdString()}};
    for (int cell = 0; cell < std::ssize(values); ++cell)
      all.rows.push_back({centreOf(cell).x(), centreOf(cell).y(), values[cell]});
    return all;
  }

  QString describe(const QRectF& area, QPointF point) const override {
    const QRectF box = plotIn(area).area;
    if (!box.contains(point)) return {};
    const int column =
        std::min(kColumns - 1, static_cast<int>(kColumns * (point.x() - box.left()) / box.width()));
    const int row =
        std::min(kRows - 1, static_cast<int>(kRows * (box.bottom() - point.y()) / box.height()));
    return valueTitle + ": " + numberText(values[row * kColumns + column]);
  }

  QPolygonF path;
  QPointF now;
  std::vector<double> values;
  Range range = {-1, 1};
  QColor (*colourAt)(double) = divergingColour;
  QString valueTitle;
};

struct Fan final : StateFigure {
  Fan(const Debugger& debugger, int step, std::vector<FanRay> all)
      : StateFigure(debugger),
        rays(std::move(all)),
        parameters(debugger.recording()->task().parameters()),
        from(pointOf(debugger.recording()->frames()[step].state)),
        observed(pointOf(debugger.recording()->frames()[step + 1].state)) {
    Range xs = including(Range{from.x(), from.x()}, observed.x());
    Range ys = including(Range{from.y(), from.y()}, observed.y());
    for (const FanRay& ray : rays) {
      xs = including(xs, pointOf(ray.state).x());
      ys = including(ys, pointOf(ray.state).y());
      if (ray.oneStepReturn) returns = including(returns, *ray.oneStepReturn);
    }
    x = padded(xs, 0.15);
    y = padded(ys, 0.12);
    if (returns) returns = padded(*returns, 0);
  }

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override {
    const Plot plot = plotIn(area);
    const auto at = [&](QPointF point) { return plot.at(point.x(), point.y()); };
    drawAxes(painter, plot, theme, true);
    painter.setPen(QPen(faded(theme.muted, 0.4), 1));
    for (const FanRay& ray : rays) painter.drawLine(at(from), at(pointOf(ray.state)));
    painter.setPen(QPen(theme.text, 1.8));
    painter.drawLine(at(from), at(observed));
    painter.setPen(QPen(theme.card, 0.8));
    for (const FanRay& ray : rays) {
      painter.setBrush(returns && ray.oneStepReturn
                           ? sequentialColour((*ray.oneStepReturn - returns->low) /
                                              (returns->high - returns->low))
                           : theme.muted);
      painter.drawEllipse(at(pointOf(ray.state)), 4, 4);
    }
    painter.setBrush(Qt::NoBrush);
    for (const FanRay& ray : rays) {
      painter.setPen(QPen(theme.error, 0.6 + 1.6 * ray.share));
      if (ray.share > 0) painter.drawEllipse(at(pointOf(ray.state)), 7, 7);
    }
    painter.setPen(QPen(Qt::white, 1.5));
    painter.setBrush(QColor(0xff5a1f));
    painter.drawEllipse(at(from), 4.5, 4.5);
    if (returns)
      drawColourBar(painter, barBeside(plot), *returns, sequentialColour, "r + γ V(s′)", theme);
  }

  Table table() const override {
    Table all = {
        {titleOf(variables[0]), titleOf(variables[1]), "one_step_return", "natures_share"}};
    for (const Parameter& parameter : parameters) all.columns.push_back(parameter.name);
    for (const FanRay& ray : rays) {
      auto& row = all.rows.emplace_back(std::vector<Entry>{
          pointOf(ray.state).x(), pointOf(ray.state).y(), ray.oneStepReturn, ray.share});
      row.insert(row.end(), ray.values.begin(), ray.values.end());
    }
    return all;
  }

  QString describe(const QRectF& area, QPointF point) const override {
    const auto distance = [&](const FanRay& ray) {
      return (plotIn(area).at(pointOf(ray.state).x(), pointOf(ray.state).y()) - point)
          .manhattanLength();
    };
    const FanRay& ray = *std::ranges::min_element(rays, {}, distance);
    if (distance(ray) > 14) return {};
    QStringList lines;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (ray.values[i] != parameters[i].nominal)
        lines << qt(titleOf(parameters[i])) + ": " + numberText(ray.values[i]);
    }
    if (ray.oneStepReturn)
      lines << QObject::tr("One-step return %1; nature gives it %2 %")
                   .arg(numberText(*ray.oneStepReturn))
                   .arg(qRound(100 * ray.share));
    return lines.join('\n');
  }

  std::vector<FanRay> rays;
  std::vector<Parameter> parameters;
  QPointF from;
  QPointF observed;
  std::optional<Range> returns;
};

}  // namespace

std::shared_ptr<Figure> actionMap(const Debugger& debugger, int motor) {
  if (debugger.setup().agent.source == Agent::Source::Random) return nullptr;
  auto map = std::make_shared<PolicyMap>(debugger);
  const Task& task = debugger.recording()->task();
  Rows<float> actions;
  debugger.recording()->script().policy->act(map->observations(debugger), {}, actions);
  for (int cell = 0; cell < actions.count(); ++cell) {
    const double action = actions[cell][std::min(motor, actions.width() - 1)];
    map->values.push_back(task.actionSpace().discrete
                              ? task.spec().discreteCommands[static_cast<size_t>(action)]
                              : std::clamp(action, -1.0, 1.0));
  }
  map->title = QObject::tr("Action");
  map->valueTitle = QObject::tr("Share of full");
  map->caption = QObject::tr("With the episode's path.");
  return map;
}

std::shared_ptr<Figure> valueMap(const Debugger& debugger) {
  if (debugger.training() == nullptr || !debugger.training()->hasValues()) return nullptr;
  auto map = std::make_shared<PolicyMap>(debugger);
  debugger.training()->values(map->observations(debugger), map->values);
  map->range = padded({std::ranges::min(map->values), std::ranges::max(map->values)}, 0);
  map->colourAt = sequentialColour;
  map->title = map->valueTitle = QObject::tr("Value");
  map->caption = QObject::tr("As the learner expects it.");
  return map;
}

std::shared_ptr<Figure> fanFigure(const Debugger& debugger) {
  const Agent& agent = debugger.setup().agent;
  RobustnessSettings robustness = agent.robustness;
  const bool hasModels = robustness.kind != Robustness::Nominal && !robustness.uncertainty.empty();
  if (!hasModels) robustness = {.uncertainty = {{"all_masses", {}}, {"all_lengths", {}}}};
  const int step = std::min(debugger.step(), debugger.recording()->steps() - 1);
  auto fan = std::make_shared<Fan>(
      debugger, step,
      fanAt(*debugger.recording(), step, robustness, debugger.training(), agent.learner.gamma()));
  fan->title = QObject::tr("Next states");
  fan->caption = (hasModels ? QObject::tr("On the agent's models.")
                            : QObject::tr("Masses and lengths ± 20 %.")) +
                 (fan->returns ? QObject::tr(" Ringed: nature's pick.") : QString());
  return fan;
}

}  // namespace ballast
