#pragma once

// Which dispatch levels a host can run.

#include "harness/model/facts.h"

namespace vt {

// The level that every CPU of the host's architecture has: default, or neon.
Level lowest_level(const Host& host);
// The highest level that the host has, which libtorch is expected to choose.
Level best_level(const Host& host);
// libtorch calls the lowest level "default" on every architecture.
OrOther<Level> level_in_use(const OrOther<Level>& reported, const Host& host);
// Why this host cannot run code of a level, or "" if it can.
std::string why_host_lacks(Level level, const Host& host);
// Whether the answer is unknown because the CPU probe failed.
bool is_support_unknown(Level level, const Host& host);

}  // namespace vt
