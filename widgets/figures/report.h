#pragma once

#include "core/project/results.h"

// A whole run as figures. It needs a QApplication, but no display.
namespace ballast {

/// Told the share that is done. Returning false abandons the report, and writes no file.
using ReportProgress = std::function<bool(double share)>;

void writePdfReport(const Results& results, const std::filesystem::path& file,
                    const ReportProgress& progress = {});

/// Every chart as PNG and CSV, and every table as LaTeX too.
void writeReportFolder(const Results& results, const std::filesystem::path& folder);

}  // namespace ballast
