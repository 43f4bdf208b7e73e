// Tells a signal that was sent to the launcher alone from one that was sent to its whole process group, the program
// included. The signal itself does not say. So an idle process waits in the group, and is asked whether it got one too.
#pragma once

namespace causal::process {

// Starts that process, unless it is there. It ends when the launcher does.
void start_signal_witness();

// Must be asked about each signal of that number that the launcher gets.
bool witness_also_got(int signal);

}  // namespace causal::process
