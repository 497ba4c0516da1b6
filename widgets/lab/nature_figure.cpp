#include "widgets/lab/nature_figure.h"

#include <numbers>

#include "widgets/lab/board.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

QString outcomeName(const Problem& problem, int state, int next) {
  if (next == state) return QObject::tr("stays");
  if (!problem.grid) return QObject::tr("to %1").arg(qt(problem.stateName(next)));
  if (problem.grid->tile(next) == GridWorld::kCliff) return QObject::tr("cliff");
  if (problem.grid->tile(next) == GridWorld::kGoal) return QObject::tr("goal");
  const int move = std::abs(next - state) == problem.grid->width() ? (next < state ? 0 : 2)
                                                                   : (next > state ? 1 : 3);
  return qt(problem.actionNames[move]);
}

/// The set's outline: nature's choices as the values turn through a full circle.
std::vector<std::array<double, 3>> outlineOf(const AmbiguitySet& set, Numbers nominal) {
  constexpr int kDirections = 90;
  constexpr double kTurn = 2 * std::numbers::pi;
  std::vector<std::array<double, 3>> outline(kDirections);
  for (int i = 0; i < kDirections; ++i) {
    const double angle = kTurn * (i + 0.3) / kDirections;
    set.worstCase(
        nominal,
        std::array{std::cos(angle), std::cos(angle + kTurn / 3), std::cos(angle - kTurn / 3)},
        outline[i]);
  }
  return outline;
}

}  // namespace

NatureFigure::NatureFigure(const Solved& solved, int state, int pair) {
  const Problem& problem = *solved.problem;
  const Mdp& mdp = problem.mdp;
  const Bellman bellman = solved.robustBellman();
  const Ambiguity& ambiguity = solved.settings.ambiguity;
  // With a shared budget she answers the whole policy; for any other action, the action alone.
  TabularPolicy policy = solved.robust.solution.policy;
  if (policy[pair] == 0) {
    std::fill_n(&policy[mdp.firstPair[state]], mdp.actionCount(state), 0.0);
    policy[pair] = 1;
  }
  const int offset = mdp.firstOutcomeOfState(state);
  std::vector<double> worst(mdp.outcomeCountOfState(state));
  bellman.answer(state, solved.robust.laterValues, policy, worst);

  const int first = mdp.firstOutcome[pair];
  const Numbers returns =
      bellman.returnsOf(first, mdp.firstOutcome[pair + 1], solved.robust.laterValues);
  for (int i = 0; i < mdp.outcomeCount(pair); ++i) {
    outcomes.push_back({outcomeName(problem, state, mdp.next[first + i]), returns[i],
                        mdp.probability[first + i], worst[first - offset + i]});
  }
  title = QObject::tr("Nature against “%1” at %2")
              .arg(qt(problem.actionName(pair)), qt(problem.stateName(state)));
  const QString before = scoreText(dot(mdp.probabilitiesOf(pair), returns));
  const QString after =
      scoreText(dot(Numbers(worst).subspan(first - offset, returns.size()), returns));
  caption = before == after ? QObject::tr("Q stays at %1.").arg(before)
                            : QObject::tr("Q falls from %1 to %2.").arg(before, after);
  if (outcomes.size() == 3) boundary = outlineOf(*makeSet(ambiguity), mdp.probabilitiesOf(pair));
  // Where the bars have room for few, they show those that she moves most.
  if (outcomes.size() > 6) {
    std::ranges::stable_sort(outcomes, std::greater(),
                             [](const Outcome& one) { return std::abs(one.worst - one.nominal); });
  }
}

Table NatureFigure::table() const {
  Table table = {{"outcome", "return", "nominal_probability", "worst_probability"}};
  for (const Outcome& one : outcomes)
    table.rows.push_back({one.name.toStdString(), one.value, one.nominal, one.worst});
  return table;
}

void NatureFigure::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const double simplex = boundary.empty() ? 0 : std::min(0.45 * area.width(), 1.25 * area.height());
  paintBars(painter, area.adjusted(0, 0, -simplex, 0), theme);
  if (simplex > 0) paintSimplex(painter, area.adjusted(area.width() - simplex, 0, 0, 0), theme);
}

void NatureFigure::paintBars(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const auto swatch = [](const QColor& colour) {
    return [colour](QPainter& on, QPointF at) {
      on.fillRect(QRectF(at - QPointF(7, 5), QSizeF(14, 10)), colour);
    };
  };
  const double legend = drawLegend(&painter, area,
                                   {{QObject::tr("nominal probability"), swatch(theme.accent)},
                                    {QObject::tr("nature's"), swatch(kChangedColour)}},
                                   theme);
  const double room = area.height() - legend - 4;
  const size_t shown = std::min(outcomes.size(), static_cast<size_t>(std::max(1.0, room / 30)));
  const double height = std::min(room / static_cast<double>(shown), 62.0);
  const int size = height >= 42 ? 15 : 12;
  const double labels = 7.0 * size;
  const double longest = area.width() - labels - 3.6 * size;
  double y = area.top() + legend + 4;
  for (const Outcome& one : std::span(outcomes).first(shown)) {
    const double bar = std::min(0.4 * height, size + 5.0);
    painter.setPen(theme.text);
    painter.setFont(figureFont(size, QFont::DemiBold));
    drawLine(painter, {area.left(), y, labels, bar}, Qt::AlignLeft, one.name);
    painter.setPen(theme.muted);
    painter.setFont(figureFont(size - 1));
    drawLine(painter, {area.left(), y + bar + 1, labels, bar}, Qt::AlignLeft,
             QObject::tr("worth %1").arg(scoreText(one.value)));
    for (const bool worst : {false, true}) {
      const double chance = worst ? one.worst : one.nominal;
      const QRectF box(area.left() + labels, y + (worst ? bar + 1 : 0),
                       std::max(1.0, longest * chance), bar);
      painter.fillRect(box, worst ? QColor(kChangedColour) : theme.accent);
      painter.setPen(theme.text);
      drawLine(painter, {box.right() + 5, box.top(), 60, bar}, Qt::AlignLeft,
               QString::number(chance, 'f', 3));
    }
    y += height;
  }
  if (shown == outcomes.size()) return;
  painter.setPen(theme.muted);
  drawLine(painter, {area.topLeft(), QSizeF(area.width(), legend)}, Qt::AlignRight,
           QObject::tr("%1 more in the CSV").arg(outcomes.size() - shown));
}

void NatureFigure::paintSimplex(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const double side = std::min(area.width() - 36, (area.height() - 42) / 0.866);
  const QPointF base = area.center() + QPointF(0, 0.433 * side);
  const std::array corners = {base - QPointF(0, 0.866 * side), base + QPointF(side / 2, 0),
                              base - QPointF(side / 2, 0)};
  const auto place = [&](double a, double b, double c) {
    return a * corners[0] + b * corners[1] + c * corners[2];
  };
  painter.setPen(QPen(theme.muted, 1.2));
  painter.setBrush(faded(theme.grid, 0.6));
  painter.drawConvexPolygon(corners.data(), corners.size());
  painter.setFont(figureFont(14, QFont::DemiBold));
  painter.setPen(theme.text);
  for (int i = 0; i < 3; ++i) {
    drawLine(painter,
             {corners[i] + QPointF(i == 0 ? -45 : (i == 1 ? -72 : -18), i == 0 ? -24 : 3),
              QSizeF(90, 18)},
             i == 0 ? Qt::AlignHCenter : (i == 1 ? Qt::AlignRight : Qt::AlignLeft),
             outcomes[i].name);
  }

  QPolygonF set;
  for (const auto& point : boundary) set << place(point[0], point[1], point[2]);
  painter.setPen(QPen(theme.accent, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.setBrush(faded(theme.accent, 0.25));
  painter.drawPolygon(set);
  painter.setPen(QPen(theme.card, 1.2));
  painter.setBrush(theme.accent);
  painter.drawEllipse(place(outcomes[0].nominal, outcomes[1].nominal, outcomes[2].nominal), 4.5,
                      4.5);
  painter.setBrush(QColor(kChangedColour));
  painter.drawEllipse(place(outcomes[0].worst, outcomes[1].worst, outcomes[2].worst), 5.5, 5.5);
}

}  // namespace ballast
