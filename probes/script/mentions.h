#pragma once

// Finds names in text of any language, so that none is dropped because its syntax was not understood.

#include "harness/model/text.h"

namespace vt {

struct Mention {
  std::string name;
  int line = 0;          // 0 is the text's first
  bool may_set = false;  // unlike $NAME, or the bare name
  std::string value{};   // the word that it seems to be set to
};

// Every name in capitals that is outside a # comment.
std::vector<Mention> find_mentions(std::string_view text);

}  // namespace vt
