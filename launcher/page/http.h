// All the HTTP that serving one page takes. No request leads to a file.
#pragma once

#include <string>
#include <string_view>

namespace causal::page {

// Whether `received` is enough to answer: a whole header, or more than any browser sends.
bool is_answerable(std::string_view received);

// The whole response. Only a request for `/` that names this machine as its Host gets the page: any web site can
// point a name of its own at loopback, and would then be able to read it.
std::string respond(std::string_view request, std::string_view page);

}  // namespace causal::page
