# The project's folders, lowest first, and which of them each may include. CheckIncludes.cmake
# enforces this table at every build.
set(verify_torch_layers "")
macro(verify_torch_declare_layer folder)
  list(APPEND verify_torch_layers ${folder})
  set(verify_torch_below_${folder} "")
  foreach(lower ${ARGN})
    list(APPEND verify_torch_below_${folder} ${lower} ${verify_torch_below_${lower}})
  endforeach()
endmacro()

verify_torch_declare_layer(harness/protocol)
verify_torch_declare_layer(harness/cases)
verify_torch_declare_layer(harness/portable)

# The supervisor's side
verify_torch_declare_layer(harness/model harness/protocol)
verify_torch_declare_layer(harness/os harness/model)
verify_torch_declare_layer(probes harness/os)
verify_torch_declare_layer(harness/report harness/os)
verify_torch_declare_layer(harness/toolchain probes)
verify_torch_declare_layer(harness/supervisor harness/toolchain)
verify_torch_declare_layer(harness/reproducer harness/supervisor harness/report)
verify_torch_declare_layer(harness/locate harness/supervisor)
verify_torch_declare_layer(harness/record harness/toolchain harness/cases)
verify_torch_declare_layer(suites/expect probes)
verify_torch_declare_layer(suites/audit suites/expect)
verify_torch_declare_layer(suites/build suites/audit harness/supervisor)
verify_torch_declare_layer(suites/extension suites/audit harness/supervisor)
verify_torch_declare_layer(suites/ops harness/supervisor harness/cases)
verify_torch_declare_layer(suites/ctest harness/supervisor)
verify_torch_declare_layer(suites/bench harness/supervisor harness/report)
verify_torch_declare_layer(harness/app harness/reproducer harness/locate harness/record suites/extension suites/build suites/ops suites/ctest suites/bench)
verify_torch_declare_layer(harness/client harness/os)

# The worker's side
verify_torch_declare_layer(harness/worker harness/protocol)
verify_torch_declare_layer(suites/worker harness/worker harness/cases)
