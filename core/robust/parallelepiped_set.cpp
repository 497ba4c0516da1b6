// The parallelepiped set, as a linear programme for GLPK. With x = p - q:
//
//     minimise v . x   subject to   M x = above - below,   sum (above + below) <= 1,
//                                   sum x = 0,   x >= -q,   above, below >= 0
#include <glpk.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/robust/ambiguity_set.h"

namespace ballast {
namespace {

/// GLPK sets itself up on each thread that calls it, and leaves that behind unless it is told.
struct GlpkThread {
  GlpkThread() = default;
  GlpkThread(const GlpkThread&) = delete;
  GlpkThread& operator=(const GlpkThread&) = delete;
  ~GlpkThread() { glp_free_env(); }
};

/// GLPK counts rows, columns and entries from 1.
struct Entries {
  void add(int row, int column, double value) {
    if (value == 0) return;
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }
  std::vector<int> rows = {0};
  std::vector<int> columns = {0};
  std::vector<double> values = {0};
};

class ParallelepipedSet final : public AmbiguitySet {
 public:
  explicit ParallelepipedSet(MatrixFor matrix) : matrix_(std::move(matrix)) {}

  double worstCase(Numbers nominal, Numbers values, std::span<double> worst) const override {
    const Range range = rangeOnSupport(nominal, values);
    std::ranges::copy(nominal, worst.begin());
    if (range.low == range.high) return dot(worst, values);
    const std::vector<double> matrix = matrix_(nominal);
    // The solver's tolerances are absolute, so the values and the matrix are scaled to about 1.
    const double size =
        std::abs(std::ranges::max(matrix, {}, [](double entry) { return std::abs(entry); }));
    const double unit = 1 / std::max(size, 1.0);

    const int n = static_cast<int>(nominal.size());
    const int budgetRow = n + 1;
    const int sumRow = n + 2;
    thread_local const GlpkThread kCleanUp;
    const std::unique_ptr<glp_prob, decltype(&glp_delete_prob)> owner(glp_create_prob(),
                                                                      glp_delete_prob);
    glp_prob* problem = owner.get();
    glp_add_rows(problem, n + 2);
    glp_add_cols(problem, 3 * n);
    glp_set_row_bnds(problem, budgetRow, GLP_UP, 0, 1 / (size * unit));
    glp_set_row_bnds(problem, sumRow, GLP_FX, 0, 0);
    Entries entries;
    for (int i = 1; i <= n; ++i) {
      const double q = nominal[i - 1];
      glp_set_row_bnds(problem, i, GLP_FX, 0, 0);
      glp_set_col_bnds(problem, i, q > 0 ? GLP_LO : GLP_FX, -q / unit, 0);
      glp_set_obj_coef(problem, i,
                       q > 0 ? (values[i - 1] - range.low) / (range.high - range.low) : 0);
      entries.add(sumRow, i, 1);
      for (int j = 1; j <= n; ++j) entries.add(i, j, matrix[(i - 1) * n + j - 1] / size);
      for (const int side : {1, 2}) {
        glp_set_col_bnds(problem, side * n + i, GLP_LO, 0, 0);
        entries.add(i, side * n + i, side == 1 ? -1 : 1);
        entries.add(budgetRow, side * n + i, 1);
      }
    }
    glp_load_matrix(problem, static_cast<int>(entries.rows.size()) - 1, entries.rows.data(),
                    entries.columns.data(), entries.values.data());
    solve(problem);
    for (int i = 0; i < n; ++i)
      worst[i] = std::max(0.0, nominal[i] + unit * glp_get_col_prim(problem, i + 1));
    return dot(worst, values);
  }

 private:
  static void solve(glp_prob* problem) {
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.tol_bnd = settings.tol_dj = 1e-11;
    settings.it_lim = 1000 * glp_get_num_cols(problem);
    const auto solved = [&](int status) {
      return status == 0 && glp_get_status(problem) == GLP_OPT;
    };
    // Where rounding defeats the simplex method, rational arithmetic takes over.
    if (solved(glp_simplex(problem, &settings)) || solved(glp_exact(problem, &settings))) return;
    throw std::runtime_error("the linear programme of a parallelepiped set has no solution");
  }

  MatrixFor matrix_;
};

}  // namespace

SetPointer makeParallelepipedSet(MatrixFor matrix) {
  return std::make_unique<ParallelepipedSet>(std::move(matrix));
}

}  // namespace ballast
