#pragma once

#include "widgets/model/session.h"

// Adding and removing the items of a project. Each is one step of undo, and selects what it adds.
namespace ballast {

void addAgent(Session& session, Robustness robustness);
/// "PPO-DR" or "SR-DQN": the name in the literature.
std::string usualName(Learner learner, Robustness robustness);
void addRandomBaseline(Session& session);
/// Also gives the project a sweep and breaking points, to show where the policy fails.
bool addPolicyFile(Session& session, const std::filesystem::path& file,
                   const std::string& checksum);
/// Adds the selected agent's hardened copy, and trains and tests it. Throws InputError.
void hardenSelected(Session& session, std::optional<int> cell = {});
/// Turns the search on, and runs it for the selected agent.
void findBreakingPoints(Session& session);

enum class SweepKind { System, Noise };
void addSweep(Session& session, SweepKind kind);
/// Compares the selected sweep with its twin on the other engine, and adds what is missing for it.
void addTransfer(Session& session);

std::vector<Vary> usualVariations();
void addVariation(Session& session, const Vary& vary);

/// Puts the MDP of a CSV file into the lab. The project keeps a copy.
void importMdp(Session& session, const std::filesystem::path& file);

void duplicateSelected(Session& session);
void removeSelected(Session& session);

/// The index among the project's agents of the selected setup.
int selectedAgent(const Session& session);

}  // namespace ballast
