#include "backends/vulkan/spirv.h"

#include "support/compiler_stack.h"
#include "system/library.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <llvm/Support/FileSystem.h>

// clang-format off
#define KILN_GLSLANG_FUNCTIONS(X) \
    X(initialize_process) X(shader_create) X(shader_delete) X(shader_preprocess) X(shader_parse) \
    X(shader_get_info_log) X(program_create) X(program_delete) X(program_add_shader) X(program_link) \
    X(program_get_info_log) X(program_SPIRV_generate) X(program_SPIRV_get_ptr) X(program_SPIRV_get_size)
// clang-format on

namespace kiln::vulkan {
namespace {

struct Glslang {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KILN_GLSLANG_FUNCTION(name) decltype(&glslang_##name) name = nullptr;
    KILN_GLSLANG_FUNCTIONS(KILN_GLSLANG_FUNCTION)
#undef KILN_GLSLANG_FUNCTION
    const glslang_resource_t* limits = nullptr;
};

Glslang openGlslang() {
    constexpr const char* title = "The shader compiler that belongs beside Kiln's library";
    const Library library(besideKiln(library_files::glslang), title);
    Glslang glslang;
#define KILN_GLSLANG_FUNCTION(name) library.find(glslang.name, "glslang_" #name);
    KILN_GLSLANG_FUNCTIONS(KILN_GLSLANG_FUNCTION)
#undef KILN_GLSLANG_FUNCTION
    decltype(&glslang_default_resource) defaultLimits = nullptr;
    Library(besideKiln(library_files::glslangLimits), title).find(defaultLimits, "glslang_default_resource");
    glslang.limits = defaultLimits();
    glslang.initialize_process();
    return glslang;
}

std::string compile(const std::string& glsl) {
    const Glslang& glslang = openOnce<openGlslang>();
    glslang_input_t input = {};
    input.language = GLSLANG_SOURCE_GLSL;
    input.stage = GLSLANG_STAGE_COMPUTE;
    input.client = GLSLANG_CLIENT_VULKAN;
    input.client_version = GLSLANG_TARGET_VULKAN_1_2;
    input.target_language = GLSLANG_TARGET_SPV;
    input.target_language_version = GLSLANG_TARGET_SPV_1_5;
    input.code = glsl.c_str();
    input.default_version = 460;
    input.default_profile = GLSLANG_NO_PROFILE;
    input.resource = glslang.limits;

    const std::unique_ptr<glslang_shader_t, decltype(glslang.shader_delete)> shader(glslang.shader_create(&input),
                                                                                    glslang.shader_delete);
    if (!glslang.shader_preprocess(shader.get(), &input) || !glslang.shader_parse(shader.get(), &input))
        throw InternalError(std::string("glslang refused a shader: ") + glslang.shader_get_info_log(shader.get()));
    const std::unique_ptr<glslang_program_t, decltype(glslang.program_delete)> program(glslang.program_create(),
                                                                                       glslang.program_delete);
    glslang.program_add_shader(program.get(), shader.get());
    if (!glslang.program_link(program.get(), GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT))
        throw InternalError(std::string("glslang could not link a shader: ") +
                            glslang.program_get_info_log(program.get()));
    glslang.program_SPIRV_generate(program.get(), GLSLANG_STAGE_COMPUTE);
    return {reinterpret_cast<const char*>(glslang.program_SPIRV_get_ptr(program.get())),
            glslang.program_SPIRV_get_size(program.get()) * sizeof(uint32_t)};
}

} // namespace

void requireSpirvCompiler() {
    if (!llvm::sys::fs::exists(besideKiln(library_files::glslang)))
        throw DeviceError(std::string("Vulkan needs the shader compiler ") + library_files::glslang +
                          " beside Kiln's library, which the package has only for the platform that built it.");
}

std::string compileToSpirv(const std::string& glsl) {
    return onCompilerStack([&] { return compile(glsl); });
}

} // namespace kiln::vulkan
