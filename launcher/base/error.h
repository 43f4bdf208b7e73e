// The one kind of error that reaches the user. It travels to `main`, which prints it.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace causal {

// Commands that run a program otherwise exit as that program did.
namespace exit_status {
inline constexpr int kFailure = 1;
inline constexpr int kUsage = 2;
inline constexpr int kCheckFailed = 3;  // A --fail-if-... gate tripped.
inline constexpr int kNotExecutable = 126;
inline constexpr int kNotFound = 127;
}  // namespace exit_status

class Error : public std::runtime_error {
 public:
  // `cause` is a lower-case clause with no full stop; `remedy` is one or more whole sentences.
  Error(const std::string& cause, std::string remedy, int status = exit_status::kFailure)
      : std::runtime_error(cause), remedy_(std::move(remedy)), status_(status) {}

  const std::string& remedy() const { return remedy_; }
  int status() const { return status_; }

 private:
  std::string remedy_;
  int status_;
};

}  // namespace causal
