// Shows a page in the user's browser.
#pragma once

#include <string>

namespace causal::page {

// Tries each program in $BROWSER, then xdg-open if there is a display. `address` is a URL or an absolute path.
// False if there is no browser, or each fails at once.
bool open_in_browser(const std::string& address);

}  // namespace causal::page
