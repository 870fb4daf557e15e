#include "harness/model/judge.h"
#include "harness/model/version.h"
#include "probes/binary/binary_file.h"
#include "suites/build/consumer.h"

namespace vt {
namespace {

constexpr const char* kLibuvCheck = "build/libuv";

// No setting shows it. This error is compiled in only where libuv is not.
Observation check_libuv(const Subject& subject, const Build& loaded) {
  if (!loaded.runtime.value().features.contains("distributed"))
    return {kLibuvCheck, kSkipped, "not built with torch.distributed"};
  if (std::is_lt(compare_versions(source_version_of(loaded), "2.4")))
    return {kLibuvCheck, kSkipped, "before 2.4, nothing uses it by default"};
  if (!BinaryFile(subject.layout.cpu_library).bytes().find("TCPStore implementation missing"))
    return {kLibuvCheck};
  return {kLibuvCheck, kUnmet,
          "libuv is compiled out, so a default TCPStore throws, and with it torchrun and init_process_group",
          "Rebuild with libuv: USE_TENSORPIPE=1 brings it, and on Windows libuv_ROOT names it. Or waive "
          "this, and have users set USE_LIBUV=0."};
}

}  // namespace

std::vector<OutsideChecks> libuv_checks(const Subject& subject, const Build& loaded,
                                        const Selection& selection) {
  if (!selection.selects(kLibuvCheck)) return {};
  return {{{kLibuvCheck}, [&] { return Observations{check_libuv(subject, loaded)}; }}};
}

}  // namespace vt
