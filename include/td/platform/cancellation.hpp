#pragma once

namespace td::platform {

// Makes every wait in every thread throw Interrupted, as Ctrl-C does, until clear_cancellation is called.
void cancel_waits();

// Undoes cancel_waits. Throws Interrupted if td has received a signal. An EventLoop that existed during the
// cancellation must not be used again.
void clear_cancellation();

} // namespace td::platform
