// Shows a page in the user's browser.
#pragma once

#include <string>

namespace causal::page {

// Tries each program in $BROWSER, then xdg-open if there is a display. `path` is absolute, and other users can see it.
// False if there is no browser, or each fails at once.
bool open_in_browser(const std::string& path);

}  // namespace causal::page
