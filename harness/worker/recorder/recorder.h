#pragma once

// Writes down what a check does with libtorch, for --reproducer. The bridge calls these, so a check
// needs no code for it. They do nothing in an ordinary run.

#include "harness/worker/bridge/libtorch.h"

namespace vt::recorder {

bool is_on();

// A step has begun. A tensor that no earlier step made is first written down with its values.
void begin(const char* step, const Tensors& used);
void begin_call(const std::string& name, const Args& args);
void end(const Tensors& made = {});

void note_setting(const char* step, const std::string& value);
// Begins a step that a reproducer cannot repeat. `what` completes "it fails in ...".
void note_opaque(const std::string& what);
// The check has written into the tensor's memory itself, so its values are taken again.
void forget(const Tensor& tensor);

}  // namespace vt::recorder
