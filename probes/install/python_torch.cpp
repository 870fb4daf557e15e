#include "probes/install/python_torch.h"

#include "harness/os/run.h"

namespace vt {
namespace {

// As in torch/_utils_internal.py, the libraries are beside the compiled module torch._C. The last resort
// is for an editable install that has lost that module.
constexpr const char* kFindTorch = R"(
import os, sys, types, importlib.util
sys.path = [p for p in sys.path if p]
spec = importlib.util.find_spec('torch')
if not spec or not spec.origin: sys.exit('it has no torch package')
sources = os.path.dirname(spec.origin)
def folders():
    for path in getattr(spec.loader, 'paths', None) or []:
        if os.path.isdir(path + '/lib') and not os.path.samefile(path, sources): yield path
    sys.modules['torch'] = types.SimpleNamespace(__path__=spec.submodule_search_locations)
    module = importlib.util.find_spec('torch._C')
    if module and module.origin: yield os.path.dirname(module.origin)
    from importlib.metadata import distribution
    path = str(distribution('torch').locate_file('torch'))
    if os.path.isdir(path + '/lib') and os.path.isfile(sources + '/CMakeLists.txt'): yield path
try: installed = next(folders())
except Exception: installed = sources
for tag, path in (('sources', sources), ('torch', installed), ('path', '\n'.join(sys.path))):
    sys.stdout.buffer.write(os.fsencode(f'<{tag}>{path}</{tag}>'))
)";

}  // namespace

PythonTorch find_python_torch(const std::string& python, double timeout) {
  const Completed outcome = run_to_end({{python, "-c", kFindTorch}}, timeout);
  return {between(outcome.output, "<sources>", "</sources>"), between(outcome.output, "<torch>", "</torch>"),
          outcome.output.empty() ? "it " + outcome.exit.describe() + " without an answer"
                                 : last_lines(outcome.output, 1),
          split(between(outcome.output, "<path>", "</path>"), "\n")};
}

}  // namespace vt
