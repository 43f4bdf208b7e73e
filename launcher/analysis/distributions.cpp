#include "analysis/distributions.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace causal::analysis {
namespace {

// Nine digits in plain doubles: several times quicker than the default, and a report asks for many thousands.
using Quick =
    boost::math::policies::policy<boost::math::policies::promote_double<false>, boost::math::policies::digits10<9>>;

}  // namespace

double normal_quantile(double probability) {
  return quantile(boost::math::normal_distribution<double, Quick>(), probability);
}

double t_quantile(double probability, double degrees) {
  return quantile(boost::math::students_t_distribution<double, Quick>(degrees), probability);
}

}  // namespace causal::analysis
