// Names come from a file, and must not be able to steer a terminal.

#ifndef UNIGRAD_TOOLS_COMMAND_PRINTABLE_H_
#define UNIGRAD_TOOLS_COMMAND_PRINTABLE_H_

#include <string>
#include <vector>

namespace ug::command {

// `text` with a '?' for each byte that is of a control character or is not UTF-8.
std::string Printable(std::string text);

// "'a', 'b'", with a count in place of the last if they are many.
std::string Listed(const std::vector<std::string>& names);

void Warn(const std::string& message);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_PRINTABLE_H_
