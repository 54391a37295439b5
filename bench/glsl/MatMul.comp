#version 460
#extension GL_EXT_buffer_reference : require

// The MatMul workload as one writes it for Vulkan: no checks, and unfused like .NET's arithmetic.
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(buffer_reference, buffer_reference_align = 4) restrict readonly buffer Input { float at[]; };
layout(buffer_reference, buffer_reference_align = 4) restrict writeonly buffer Output { float at[]; };
layout(push_constant) uniform Arguments {
    Input a;
    Input b;
    Output product;
    uint size;
};

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (column >= size || row >= size)
        return;
    precise float sum = 0;
    for (uint k = 0; k < size; k++)
        sum += a.at[row * size + k] * b.at[k * size + column];
    product.at[row * size + column] = sum;
}
