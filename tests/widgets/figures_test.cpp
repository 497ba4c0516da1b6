#include <QTemporaryDir>
#include <QXmlStreamReader>

#include "tests/support.h"
#include "widgets/figures/export.h"
#include "widgets/figures/heat_map.h"
#include "widgets/figures/interval_chart.h"
#include "widgets/figures/line_chart.h"
#include "widgets/forms/number_text.h"
#include "widgets/style/controls.h"

using namespace ballast;
using namespace ballast::test;

namespace {

int pixelsOf(const QImage& picture, const QColor& colour) {
  int count = 0;
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) count += picture.pixel(x, y) == colour.rgb() ? 1 : 0;
  }
  return count;
}

}  // namespace

class FiguresTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

 private Q_SLOTS:
  void aCurveExportsEveryPointAtAnySize() {
    LineChart chart;
    chart.xColumn = "steps";
    chart.curves = {{"curve", Qt::red}};
    for (int i = 0; i < 14'000; ++i)
      chart.curves[0].points.push_back({1.0 * i, i == 7001 ? 100 : 1.0 / (i + 1)});
    exportFigure(chart, ExportFormat::Csv, toPath(folder_.filePath("curve.csv")));
    const std::vector<CsvRow> rows = parseCsv(contentOf(toPath(folder_.filePath("curve.csv"))));
    QCOMPARE(rows.size(), 14'000);
    QVERIFY(rows[13'999]("mean") == 1.0 / 14'000);

    exportFigure(chart, ExportFormat::Png, toPath(folder_.filePath("curve.png")), {1801, 1203});
    const QImage picture(folder_.filePath("curve.png"));
    QCOMPARE(picture.size(), QSize(1801, 1203));
    // Thinning keeps the one spike, which alone reaches the middle of the picture.
    QVERIFY(pixelsOf(picture.copy(0, 500, 1801, 100), Qt::red) > 100);
  }

  void divergedAndUnfinishedCellsAreNoScores() {
    HeatMap map;
    map.x = {"x", {1, 2, 3, 4}};
    map.panels = {{.name = "A", .cells = {{10, {}, 5, 0}, {20, {}, 5, 0}, {-500, {}, 5, 5}, {}}}};
    QCOMPARE(map.colourRange(), (Range{10, 20}));
    QImage picture(600, 300, QImage::Format_RGB32);
    QPainter painter(&picture);
    map.paint(painter, picture.rect(), Theme::light());
    const auto colourIn = [&](int column) {
      return picture.pixelColor(map.cellRect(picture.rect(), {0, column, 0}).topLeft().toPoint() +
                                QPoint(4, 4));
    };
    QCOMPARE(colourIn(0), sequentialColour(0));
    QCOMPARE(colourIn(1), sequentialColour(1));
    QVERIFY(colourIn(2).lightness() > 220 && colourIn(3).lightness() > 220 &&
            colourIn(2) != colourIn(3));
    VERIFY_CONTAINS(map.describe({0, 2, 0}).toStdString(), "All 5 episodes diverged");
  }

  void onlySeveralSeedsCanShowATie() {
    using Seeds = std::vector<std::optional<double>>;
    const auto noteOfSecond = [](const Seeds& first, const Seeds& second) {
      const Results results({.seeds = static_cast<int>(first.size())});
      const Measure measure = [&](int setup, int repeat) {
        return (setup == 0 ? first : second)[repeat];
      };
      IntervalChart chart;
      for (const int setup : {0, 1})
        chart.rows.push_back({"agent", Qt::red, false, {markOf(results, measure, setup).value()}});
      explainSeeds(chart);
      return chart.rows[1].note;
    };
    QCOMPARE(noteOfSecond({200}, {60}), "");
    QCOMPARE(noteOfSecond({200, 201}, {60, 62}), "");
    QCOMPARE(noteOfSecond({200, 190}, {191, 198}), "≈ ");
    // Its first seed failed. On each of the others it is 10 behind, give or take 1.
    QCOMPARE(noteOfSecond({200, 100, 200, 100}, {std::nullopt, 90, 191, 89}), "");
  }

  void vectorExportsKeepNamesAsText() {
    LineChart chart;
    chart.title = chart.xTitle = "<b>x & y";
    chart.curves = {{"a_b & 50%", Qt::red, false, {{0, 1}, {1, 2}}}};
    exportFigure(chart, ExportFormat::Svg, toPath(folder_.filePath("chart.svg")));
    QXmlStreamReader svg(qt(contentOf(toPath(folder_.filePath("chart.svg")))));
    QStringList texts;
    while (!svg.atEnd()) {
      if (svg.readNext() == QXmlStreamReader::Characters) texts << svg.text().toString().trimmed();
    }
    QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
    QVERIFY(texts.count("<b>x & y") >= 2 && texts.contains("a_b & 50%"));
    exportFigure(chart, ExportFormat::Pdf, toPath(folder_.filePath("chart.pdf")));
    QVERIFY(contentOf(toPath(folder_.filePath("chart.pdf"))).starts_with("%PDF"));
  }

  void typedNumbersAreReadOrRefused() {
    for (const char* text : {"0.5, 1, 20", "0.5,1,20", " 0.5 1\t2e1 ", "[50%; +1; 20]"}) {
      QCOMPARE(parseNumbers(text), (std::vector{0.5, 1.0, 20.0}));
    }
    QCOMPARE(parseNumbers("1,2,3"), (std::vector{1.0, 2.0, 3.0}));
    for (const char* text : {"0,5", "0,5; 1,5", "0,5 1"})
      VERIFY_CONTAINS(refusalOf([&] { parseNumbers(text); }), "point");
    VERIFY_CONTAINS(refusalOf([] { parseNumbers("1 kg"); }), "\"kg\" is not a number");
  }
};

QTEST_MAIN(FiguresTest)
#include "figures_test.moc"
