// Compiles StableHLO with the runtime's options for an H100 that need not be there. It takes XLA's
// CUDA plug-in and the CUDA toolkit, but no driver. Prints "ok" or "FAIL" and the name of each
// file.

#include <dlfcn.h>
#include <pjrt_c_api.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "backends/pjrt/compile_options.h"

namespace ug::test {
namespace {

// A GpuTargetConfigProto, with the figures of the H100 SXM's data sheet.
constexpr std::string_view kH100 = R"(
  platform_name: "CUDA"
  device_description_str: "NVIDIA H100"
  dnn_version_info { major: 9 minor: 12 }
  gpu_device_info {
    cuda_compute_capability { major: 9 feature_extension: ACCELERATED_FEATURES }
    core_count: 132 fpus_per_core: 128 clock_rate_ghz: 1.98
    threads_per_warp: 32 threads_per_block_limit: 1024 threads_per_core_limit: 2048
    thread_dim_limit_x: 1024 thread_dim_limit_y: 1024 thread_dim_limit_z: 64
    block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
    registers_per_block_limit: 65536 registers_per_core_limit: 65536
    shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448
    shared_memory_per_core: 233472 l2_cache_size: 52428800
    device_memory_size: 80000000000 memory_bandwidth: 3350000000000
  })";

PJRT_NamedValue Named(std::string_view name, std::string_view text) {
  PJRT_NamedValue value = {.struct_size = PJRT_NamedValue_STRUCT_SIZE,
                           .name = name.data(),
                           .name_size = name.size(),
                           .type = PJRT_NamedValue_kString,
                           .value_size = text.size()};
  value.string_value = text.data();
  return value;
}

// Throws what the plug-in says is wrong.
class Compiler {
 public:
  explicit Compiler(const char* plugin) {
    void* const library = dlopen(plugin, RTLD_NOW | RTLD_LOCAL);
    void* const entry = library != nullptr ? dlsym(library, "GetPjrtApi") : nullptr;
    if (entry == nullptr) throw std::runtime_error(dlerror());
    api_ = reinterpret_cast<const PJRT_Api* (*)()>(entry)();
    PJRT_Plugin_Initialize_Args start = {.struct_size = PJRT_Plugin_Initialize_Args_STRUCT_SIZE};
    Check(api_->PJRT_Plugin_Initialize(&start));

    const PJRT_NamedValue options[] = {Named("topology", "1x1x1"), Named("target_config", kH100)};
    PJRT_TopologyDescription_Create_Args create = {
        .struct_size = PJRT_TopologyDescription_Create_Args_STRUCT_SIZE,
        .create_options = options,
        .num_options = std::size(options)};
    Check(api_->PJRT_TopologyDescription_Create(&create));
    topology_ = create.topology;
  }

  void Compile(std::string text) const {
    const std::string options = pjrt::CompileOptions(0);
    const PJRT_Program program = {.struct_size = PJRT_Program_STRUCT_SIZE,
                                  .code = text.data(),
                                  .code_size = text.size(),
                                  .format = "mlir",
                                  .format_size = 4};
    PJRT_Compile_Args compile = {.struct_size = PJRT_Compile_Args_STRUCT_SIZE,
                                 .topology = topology_,
                                 .program = &program,
                                 .compile_options = options.data(),
                                 .compile_options_size = options.size()};
    Check(api_->PJRT_Compile(&compile));
    PJRT_Executable_Destroy_Args end = {.struct_size = PJRT_Executable_Destroy_Args_STRUCT_SIZE,
                                        .executable = compile.executable};
    Check(api_->PJRT_Executable_Destroy(&end));
  }

 private:
  void Check(PJRT_Error* error) const {
    if (error == nullptr) return;
    PJRT_Error_Message_Args text = {.struct_size = PJRT_Error_Message_Args_STRUCT_SIZE,
                                    .error = error};
    api_->PJRT_Error_Message(&text);
    throw std::runtime_error(std::string(text.message, text.message_size));
  }

  const PJRT_Api* api_;
  PJRT_TopologyDescription* topology_;
};

int CompileAll(const Compiler& compiler, char** paths) {
  int failed = 0;
  for (; *paths != nullptr; ++paths) {
    std::ostringstream text;
    text << std::ifstream(*paths).rdbuf();
    try {
      compiler.Compile(text.str());
      std::cout << "ok " << *paths << std::endl;
    } catch (const std::runtime_error& error) {
      std::cout << "FAIL " << *paths << ": " << error.what() << std::endl;
      failed = 1;
    }
  }
  return failed;
}

}  // namespace
}  // namespace ug::test

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::invalid_argument("usage: unigrad_gpu_compile PLUGIN FILE...");
    return ug::test::CompileAll(ug::test::Compiler(argv[1]), argv + 2);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
