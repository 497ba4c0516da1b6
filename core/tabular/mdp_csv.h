#pragma once

#include <filesystem>
#include <istream>

#include "core/tabular/mdp.h"

// CRAAM's format: the columns idstatefrom, idaction, idstateto, probability and reward.
namespace ballast {

/// Reads the table as spreadsheets and R save it too: columns in any order and letter case, with
/// others beside them, under a title, and apart by commas, semicolons, tabs, bars or spaces.
/// Throws InputError that names `source` and the line.
Mdp readMdp(std::istream& text, const std::string& source);
Mdp loadMdp(const std::filesystem::path& file);

std::string mdpCsv(const Mdp& mdp);

}  // namespace ballast
