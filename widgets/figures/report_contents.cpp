#include "widgets/figures/report_contents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <QObject>

#include "core/report/contenders.h"
#include "core/report/report_tables.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

std::string uncertaintyText(const Setup& setup) {
  if (setup.agent.robustness.kind == Robustness::Nominal) return "none";
  std::map<std::string, std::vector<std::string>> namesByDistribution;
  for (auto [name, distribution] : setup.agent.robustness.uncertainty) {
    std::string text = optionOf(distribution.kind).name;
    for (const Field& field : fields(distribution)) {
      if (field.applies && field.key != "kind") text += " " + field.key + " " + valueText(field);
    }
    namesByDistribution[text].push_back(name);
  }
  std::vector<std::string> parts;
  parts.reserve(namesByDistribution.size());
  for (const auto& [text, names] : namesByDistribution)
    parts.push_back(fmt::format("{}: {}", fmt::join(names, ", "), text));
  return fmt::format("{}", fmt::join(parts, "; "));
}

TextTable setupTable(const Results& results, int group) {
  const TaskSettings& task = firstOfGroup(results, group).task->settings();
  TextTable table = {
      .title = "What was trained",
      .caption = fmt::format(
          "Preset {}, {} actions, trained on {}. The run folder's run.toml has every setting.",
          optionOf(task.preset).name, optionOf(task.actions).name, optionOf(task.engine).label),
      .header = {"Agent", "Learner", "Robustness", "Uncertainty", "Steps"},
      .exact = {{"agent", "learner", "robustness", "uncertainty", "steps"}}};
  for (const int index : results.listed(group)) {
    const Setup& setup = results.setups()[index];
    if (setup.agent.source != Agent::Source::Trained) continue;
    const int64_t steps = setup.agent.learner.totalSteps();
    const auto& row = table.rows.emplace_back(std::vector{
        nameInGroup(results, index), optionOf(setup.agent.learner.kind).label,
        optionOf(setup.agent.robustness.kind).name, uncertaintyText(setup), std::to_string(steps)});
    table.exact.rows.push_back({row[0], row[1], row[2], row[3], steps});
  }
  return table;
}

/// Adds a figure for each few setups, since a chart holds only so many.
void addInParts(ReportSection& section, const SetupList& setups, size_t most,
                const std::function<std::shared_ptr<const Figure>(const SetupList&)>& make) {
  for (size_t first = 0; first < setups.size(); first += most) {
    const SetupList part(setups.data() + first,
                         setups.data() + std::min(first + most, setups.size()));
    section.figures.emplace_back([=] { return make(part); });
  }
}

ReportSection groupSection(const ResultSource& source, int group) {
  const Results& results = source.results();
  const SetupList setups = results.listed(group);
  SetupList learners = setups;
  std::erase_if(learners, [&](int setup) { return !results.setups()[setup].hasTraining(); });

  ReportSection section = {qt(firstOfGroup(results, group).groupName)};
  const auto add = [&](ReportSection::Make make) { section.figures.push_back(std::move(make)); };
  add([&results, group] { return figureOf(setupTable(results, group)); });
  addInParts(section, learners, 8,
             [&source](const SetupList& part) { return learningCurves(source, part); });
  add([&results, group] { return figureOf(scoreTable(results, group)); });
  for (int sweep = 0; sweep < std::ssize(results.project().sweeps); ++sweep) {
    const Sweep& grid = firstOfGroup(results, group).sweeps[sweep];
    if (!grid.enabled) continue;
    if (grid.rows() == 1 && grid.columns() > 1) {
      addInParts(section, setups, 8, [&source, sweep](const SetupList& part) {
        return sweepProfile(source, part, sweep);
      });
    }
    addInParts(section, learners.empty() ? setups : learners, 6,
               [&source, sweep](const SetupList& part) { return sweepMaps(source, part, sweep); });
    add([&results, group, sweep] { return studyCurves(results, group, sweep); });
    if (results.project().study.empty()) {
      addInParts(section, setups, 25, [&source, sweep](const SetupList& part) {
        return sweepScores(source, part, sweep);
      });
    }
    add([&results, group, sweep] { return figureOf(studyTable(results, group, sweep)); });
    add([&results, group, sweep] { return figureOf(comparisonTable(results, group, sweep)); });
  }
  for (const int setup : learners) {
    add([&results, setup] { return tornadoOf(results, setup, 0); });
    add([&results, setup] { return nearestFailureTable(results, setup, 0); });
  }
  for (int index = 0; index < std::ssize(results.project().transfers); ++index) {
    const Transfer& transfer = results.project().transfers[index];
    addInParts(section, setups, 18,
               [&](const SetupList& part) { return transferChart(source, part, transfer); });
    add([&, setups] { return transferTable(source, setups, transfer); });
    for (const int setup : learners)
      add([&results, setup, index] { return raceCurves(results, setup, index); });
    add([&results, setups, index] { return figureOf(raceTable(results, setups, index)); });
  }
  return section;
}

}  // namespace

std::vector<ReportSection> reportContents(const ResultSource& source) {
  const Results& results = source.results();
  ReportSection overview = {QObject::tr("Overview")};
  for (const TextTable& table : thesisTables(results))
    overview.figures.emplace_back([table] { return figureOf(table); });
  overview.figures.emplace_back([&results] { return figureOf(overallTable(results)); });
  overview.figures.emplace_back([&results] { return performanceProfiles(results); });
  std::vector<ReportSection> sections = {overview};
  for (int group = 0; group < results.groupCount(); ++group)
    sections.push_back(groupSection(source, group));
  return sections;
}

}  // namespace ballast
